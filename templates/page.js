// The page reads in full without this. It adds sorting, filtering, copying and opening.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(header) {
  const table = header.closest("table");
  const body = table.tBodies[0];
  const cell = (row) => row.cells[header.cellIndex];
  const numeric = "value" in cell(body.rows[0]).dataset;
  const descending = header.ariaSort ? header.ariaSort === "ascending" : numeric;
  const compare = numeric
    ? (a, b) => cell(a).dataset.value - cell(b).dataset.value
    : (a, b) => collator.compare(cell(a).textContent, cell(b).textContent);
  for (const other of all("thead th", table)) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  body.append(...[...body.rows].sort((a, b) => (descending ? compare(b, a) : compare(a, b))));
}

function filter(controls) {
  const words = controls.querySelector("input").value.toLowerCase().split(/\s+/);
  const kind = controls.querySelector("select").value;
  for (const item of all("[data-kind]")) {
    const text = item.dataset.words.toLowerCase();
    item.hidden = (kind && item.dataset.kind !== kind) || !words.every((word) => text.includes(word));
  }
  const rows = all("tr[data-kind]");
  controls.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

function tick(box) {
  document.querySelector(`[data-settles="${box.dataset.remedy}"]`).hidden = !box.checked;
}

async function copy(button) {
  const code = button.closest(".copyable").querySelector("code");
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.innerText);
  } catch {
    // Plain HTTP and some notebooks offer no clipboard.
    getSelection().selectAllChildren(code);
    copied = document.execCommand("copy");
  }
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function expand(button) {
  const open = button.textContent === "Open all";
  for (const card of all("details")) card.open = open;
  button.textContent = open ? "Close all" : "Open all";
}

function offer(selector, event, action) {
  for (const control of all(selector)) {
    control.hidden = false;
    control.addEventListener(event, () => action(control));
  }
}

for (const header of all("[data-sortable] thead th")) {
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.append(...header.childNodes);
  header.append(button);
}
offer("[data-sortable] thead th", "click", sortBy);
offer(".filters", "input", filter);
offer("[data-remedy]", "change", tick);
offer("[data-copy]", "click", copy);
offer("[data-expand]", "click", expand);
offer('a[href^="#column-"]', "click", (link) => (document.querySelector(link.hash).open = true));

// After Back or a reload, a browser refills the controls without any event, and perhaps only after this one.
addEventListener("pageshow", () =>
  setTimeout(() => {
    all(".filters").forEach(filter);
    all("[data-remedy]").forEach(tick);
    document.querySelector("details:target")?.setAttribute("open", "");
  }),
);
