"""The peer of the `gpu` rows."""

import functools
import itertools
import time
from pathlib import Path

import torch
import transformers
from fine_tuning import (
    BERT_SETTINGS,
    Classifier,
    collate,
    now,
    serve,
    settings,
    target_vectors,
)
from safetensors.torch import save_file

folder = Path(settings["folder"])
# cuDNN's attention is compiled anew for each shape, and sentences come in many.
torch.backends.cuda.enable_cudnn_sdp(False)

with torch.device("cuda"):
    classifier = Classifier(transformers.BertModel(transformers.BertConfig(**BERT_SETTINGS), add_pooling_layer=False))


def save():
    classifier.bert.save_pretrained(folder)
    save_file(classifier.head.state_dict(prefix="head."), folder / "head.safetensors")
    (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n")


def vectors_of(batch):
    del batch["senses"]
    bert = bert_for_inference()
    with torch.inference_mode():
        return target_vectors(bert, **classifier.on_device(batch))


@functools.cache
def bert_for_inference():
    return classifier.bert.eval().to(torch.bfloat16)


def encode(sentences, batch_size):
    """Sorting, padding and pinning come before the clock starts, and restoring the order after."""
    order = sorted(range(len(sentences)), key=lambda i: -len(sentences[i]["ids"]))
    batches = [
        collate([sentences[i] for i in order[first : first + batch_size]]) for first in range(0, len(order), batch_size)
    ]
    batches = [{name: column.pin_memory() for name, column in batch.items()} for batch in batches]
    ends = list(itertools.accumulate(len(sentences[i]["targets"]) for i in order))
    vectors = torch.empty(ends[-1], classifier.head.in_features, pin_memory=True)

    start, done = now(), 0
    for batch in batches:
        part = vectors_of(batch)
        vectors[done : done + len(part)].copy_(part, non_blocking=True)
        done += len(part)
    return {"seconds": now() - start, "last": vectors[ends[order.index(len(order) - 1)] - 1].tolist()}


def best_batch_size(sentences):
    encode(sentences, 2048)  # sets kernels and memory up
    return min([128, 256, 512, 1024, 2048], key=lambda size: encode(sentences, size)["seconds"])


def latency(sentences):
    times = []
    for sentence in sentences:
        batch = collate([sentence])
        del batch["mask"]  # nothing is padded
        start = now()
        vectors = vectors_of(batch).cpu()
        times.append(time.perf_counter() - start)
    return {"times": times, "last": vectors[-1].tolist()}


serve(save, encode, best_batch_size, latency, classifier.gradient, classifier.epoch)
