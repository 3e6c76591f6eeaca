site_name: encadvisor
site_description: Tells you how to encode a table for your model, and proves it.
use_directory_urls: false # so that the built site also opens from disk

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight, toc.integrate]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }
extra_css: [manual.css]

nav:
  - Home: index.md
  - tour.md
  - Guides:
      - guides/compare.md
      - guides/competition.md
      - guides/explain.md
      - guides/scorecard.md
      - guides/groups-and-time.md
      - guides/serve.md
      - guides/large.md
  - How it works:
      - encoders.md
      - profiler.md
      - choosing.md
      - search.md
      - leakage.md
      - models.md
      - explanations.md
      - report.md
  - Deploying:
      - export.md
      - serving.md
      - scale.md
  - Look-up:
      - reference.md
      - api.md
      - command-line.md
      - benchmarks.md
  - Extending:
      - rules.md
      - architecture.md

validation:
  links:
    anchors: warn

markdown_extensions:
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_options: { warn_missing_types: false, warn_unknown_params: false }
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
