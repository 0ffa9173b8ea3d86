"""The peer of the `bilstm` row. It answers each line of JSON on standard input with another."""

import json
import sys
import time

import torch
from safetensors.torch import load_file
from torch.nn.functional import cross_entropy, dropout
from torch.nn.utils.rnn import pack_sequence

settings = json.loads(sys.argv[1])
torch.set_num_threads(settings["threads"])
tensors = load_file(settings["weights"])
vectors = tensors["vectors"]
classes, width = tensors["head.weight"].shape
lstm = torch.nn.LSTM(vectors.shape[1], width // 2, 2, bidirectional=True, dropout=settings["dropout"])
head = torch.nn.Linear(width, classes)
for layer in range(2):
    for half, way in enumerate([f"l{layer}", f"l{layer}_reverse"]):
        getattr(lstm, f"weight_ih_{way}").data = tensors[f"lstm.{layer}.input.weight"].chunk(2)[half].clone()
        getattr(lstm, f"bias_ih_{way}").data = tensors[f"lstm.{layer}.input.bias"].chunk(2)[half].clone()
        getattr(lstm, f"weight_hh_{way}").data = tensors[f"lstm.{layer}.recurrent.weight"][half].clone()
        getattr(lstm, f"bias_hh_{way}").data.zero_()
parameters = [*lstm.parameters(), *head.parameters()]
optimiser = torch.optim.AdamW(parameters, lr=settings["encoderLearningRate"], weight_decay=0, fused=True)


def packed(sentences, field):
    return pack_sequence([torch.tensor(sentence[field]) for sentence in sentences], enforce_sorted=False)


def train(sentences, bf16):
    """One epoch. Returns its seconds."""
    start = time.perf_counter()
    lstm.train()
    for first in range(0, len(sentences), settings["batchSequences"]):
        batch = sentences[first : first + settings["batchSequences"]]
        words = packed(batch, "words")
        inputs = words._replace(data=dropout(vectors[words.data], settings["dropout"]))
        with torch.autocast("cpu", enabled=bf16):
            states = dropout(lstm(inputs)[0].data, settings["dropout"])
            loss = cross_entropy(head(states), packed(batch, "labels").data)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, settings["maxGradientNorm"])
        optimiser.step()
    return time.perf_counter() - start


for line in sys.stdin:
    request = json.loads(line)
    if "encode" in request:
        answer = lstm.eval()(vectors[request["encode"]])[0].flatten().tolist()
    else:
        answer = train(request["train"], request["bf16"])
    print(json.dumps(answer), flush=True)
