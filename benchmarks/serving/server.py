"""Runs ONNX files where only ONNX Runtime is installed. Each has its rows in a JSON file beside it."""

import json
import sys
import time
from pathlib import Path
from statistics import median

import onnxruntime

N_RECORDS = 100

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
answers = {}
for path in map(Path, sys.argv[1:]):
    session, columns = onnxruntime.InferenceSession(path, options), json.loads(path.with_suffix(".json").read_text())
    batch = session.run(None, {name: [[each] for each in values] for name, values in columns.items()})[-1]
    seconds = []
    for record in list(zip(*columns.values(), strict=True))[:N_RECORDS]:
        started = time.process_time()
        session.run(None, {name: [[value]] for name, value in zip(columns, record, strict=True)})
        seconds.append(time.process_time() - started)
    answers[path.stem] = batch.tolist(), median(seconds)
print(json.dumps(answers))
