"""The peer of the `gpu` rows. It answers each line of JSON on standard input with another."""

import functools
import itertools
import json
import sys
import time
from pathlib import Path

import numpy
import torch
import transformers
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy, embedding_bag, normalize

DEVICE = "cuda"
answers, sys.stdout = sys.stdout, sys.stderr  # Trainer prints
settings = json.loads(sys.argv[1])
folder = Path(settings["folder"])
# cuDNN's attention is compiled anew for each shape, and sentences come in many.
torch.backends.cuda.enable_cudnn_sdp(False)
transformers.logging.disable_progress_bar()


def target_vectors(bert, ids, rows, offsets, mask=None):
    hidden = bert(input_ids=ids, attention_mask=mask).last_hidden_state
    return embedding_bag(rows, hidden.flatten(0, 1), offsets).float()


class Classifier(torch.nn.Module):
    """polyseme's head: a softmax over the candidates' products with the unit vector."""

    def __init__(self):
        super().__init__()
        # As in polyseme, the attention weights have no dropout.
        config = transformers.BertConfig(attention_probs_dropout_prob=0, attn_implementation="sdpa")
        self.bert = transformers.BertModel(config, add_pooling_layer=False)
        self.head = torch.nn.Linear(config.hidden_size, settings["classes"])

    def forward(self, ids, mask, rows, offsets, senses):
        candidates = senses[:, None] + torch.arange(settings["sensesPerWord"], device=senses.device)
        scores = self.head(normalize(target_vectors(self.bert, ids, rows, offsets, mask)))
        return {"loss": cross_entropy(scores.gather(1, candidates), torch.zeros_like(senses))}


def collate(sentences):
    lengths = numpy.array([len(sentence["ids"]) for sentence in sentences])
    longest = lengths.max()
    mask = numpy.arange(longest) < lengths[:, None]
    ids = numpy.zeros(mask.shape, numpy.int64)
    ids[mask] = [token for sentence in sentences for token in sentence["ids"]]
    rows, offsets, senses = [], [], []
    for i, sentence in enumerate(sentences):
        for start, end, sense in sentence["targets"]:
            offsets.append(len(rows))
            rows.extend(range(i * longest + start, i * longest + end))
            senses.append(sense)
    columns = {"ids": ids, "mask": mask, "rows": rows, "offsets": offsets, "senses": senses}
    return {name: torch.as_tensor(column) for name, column in columns.items()}


def on_gpu(batch):
    return {name: column.to(DEVICE, non_blocking=True) for name, column in batch.items()}


def now():
    torch.cuda.synchronize()
    return time.perf_counter()


with torch.device(DEVICE):
    classifier = Classifier()


def save():
    classifier.bert.save_pretrained(folder)
    save_file(classifier.head.state_dict(prefix="head."), folder / "head.safetensors")
    (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n")


def vectors_of(batch):
    del batch["senses"]
    bert = bert_for_inference()
    with torch.inference_mode():
        return target_vectors(bert, **on_gpu(batch))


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


def gradient(sentences, name):
    loss = classifier.eval()(**on_gpu(collate(sentences)))["loss"]
    return torch.autograd.grad(loss, classifier.bert.get_parameter(name))[0].tolist()


class Stopwatch(transformers.TrainerCallback):
    def on_epoch_begin(self, *_, **__):
        self.start = now()

    def on_epoch_end(self, *_, **__):
        self.seconds = now() - self.start


def train(sentences):
    """One epoch. Returns its seconds, which leave out Trainer's setting up."""
    arguments = transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=settings["batchSequences"],
        num_train_epochs=1,
        bf16=True,
        save_strategy="no",
        remove_unused_columns=False,
        disable_tqdm=True,
    )
    stopwatch = Stopwatch()
    trainer = transformers.Trainer(classifier, arguments, collate, sentences, callbacks=[stopwatch])
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    return stopwatch.seconds


TASKS = {task.__name__: task for task in [save, encode, best_batch_size, latency, gradient, train]}
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(TASKS[request.pop("task")](**request)), file=answers, flush=True)
