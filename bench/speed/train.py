"""The peer of the `train` row. It answers each line of JSON on standard input with another."""

import json
import sys
import time

import torch
import transformers
from safetensors.torch import load_file
from torch.nn.functional import cross_entropy, embedding_bag, normalize
from torch.nn.utils.rnn import pad_sequence

answers, sys.stdout = sys.stdout, sys.stderr  # Trainer prints
settings = json.loads(sys.argv[1])
torch.set_num_threads(settings["threads"])
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Classifier(torch.nn.Module):
    """polyseme's head: a softmax over the candidates' products with the unit vector."""

    def __init__(self):
        super().__init__()
        # As in polyseme, the attention weights have no dropout.
        self.bert = transformers.BertModel.from_pretrained(
            settings["encoder"], add_pooling_layer=False, attention_probs_dropout_prob=0
        )
        self.head = torch.nn.Linear(self.bert.config.hidden_size, settings["classes"])
        self.load_state_dict(load_file(settings["head"]), strict=False)

    def forward(self, ids, mask, rows, offsets, candidates):
        hidden = self.bert(input_ids=ids, attention_mask=mask).last_hidden_state
        scores = self.head(normalize(embedding_bag(rows, hidden.flatten(0, 1), offsets)))
        return {"loss": cross_entropy(scores.gather(1, candidates), torch.zeros_like(offsets))}


def collate(sentences):
    """Pads to the longest sentence of the batch."""
    ids = pad_sequence([torch.tensor(sentence["ids"]) for sentence in sentences], batch_first=True)
    longest = ids.shape[1]
    mask = torch.arange(longest) < torch.tensor([[len(sentence["ids"])] for sentence in sentences])
    columns = {"rows": [], "offsets": [], "candidates": []}
    for i, sentence in enumerate(sentences):
        for target in sentence["targets"]:
            columns["offsets"].append(len(columns["rows"]))
            columns["rows"].extend(range(i * longest + target["start"], i * longest + target["end"]))
            columns["candidates"].append(target["candidates"])
    return {"ids": ids, "mask": mask} | {name: torch.tensor(column) for name, column in columns.items()}


class Stopwatch(transformers.TrainerCallback):
    def on_epoch_begin(self, *_, **__):
        self.start = time.perf_counter()

    def on_epoch_end(self, *_, **__):
        self.seconds = time.perf_counter() - self.start


classifier = Classifier()


def gradient(sentences, name):
    loss = classifier.eval()(**collate(sentences))["loss"]
    return torch.autograd.grad(loss, classifier.bert.get_parameter(name))[0].tolist()


def train(sentences):
    """One epoch. Returns its seconds, which leave out Trainer's setting up."""
    arguments = transformers.TrainingArguments(
        settings["folder"],
        per_device_train_batch_size=settings["batchSequences"],
        num_train_epochs=1,
        use_cpu=True,
        save_strategy="no",
        remove_unused_columns=False,
        disable_tqdm=True,
    )
    stopwatch = Stopwatch()
    trainer = transformers.Trainer(classifier, arguments, collate, sentences, callbacks=[stopwatch])
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    return stopwatch.seconds


TASKS = {task.__name__: task for task in [gradient, train]}
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(TASKS[request.pop("task")](**request)), file=answers, flush=True)
