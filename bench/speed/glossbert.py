"""GlossBERT's work: bert-base on a sentence and a gloss, for each sense. Its fine-tuning would not change the time."""

import json
import sys
import time

import torch
import transformers

NAME = "google-bert/bert-base-uncased"
torch.set_num_threads(json.loads(sys.argv[1])["threads"])
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
model = transformers.BertForSequenceClassification.from_pretrained(NAME).eval()

for line in sys.stdin:
    start, scores = time.perf_counter(), 0
    for pairs in json.loads(line):
        sentences, glosses = zip(*pairs)
        with torch.inference_mode():
            scores += len(model(**tokenizer(list(sentences), list(glosses), padding=True, return_tensors="pt")).logits)
    print(json.dumps({"seconds": time.perf_counter() - start, "scores": scores}), flush=True)
