"""Prints what PyTorch's nn.LSTM computes, for bilstm.test.js to compare with."""

import json
import sys

import torch
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

request = json.load(sys.stdin)
config, sentences = request["config"], request["sentences"]
torch.manual_seed(0)
torch.set_num_threads(1)

vectors = torch.randn(config["vocabularySize"], config["width"])
lstm = torch.nn.LSTM(config["width"], config["cells"], config["layers"], bidirectional=True)
head = torch.nn.Linear(2 * config["cells"], 3)

inputs = pack_sequence([vectors[sentence["ids"]] for sentence in sentences], enforce_sorted=False)
states = unpack_sequence(lstm(inputs)[0])
targets = torch.stack(
    [rows[start:end].mean(0) for rows, sentence in zip(states, sentences) for start, end in sentence["targets"]]
)
labels = torch.arange(len(targets)) % 3
torch.nn.functional.cross_entropy(head(torch.nn.functional.normalize(targets)), labels).backward()


def renamed(read):
    """The parameters, or their gradients, under polyseme's names."""
    tensors = {"head.weight": read(head.weight), "head.bias": read(head.bias)}
    for layer in range(config["layers"]):
        for theirs, ours, join in [
            ("weight_ih", "input.weight", torch.cat),
            ("bias_ih", "input.bias", torch.cat),
            ("weight_hh", "recurrent.weight", torch.stack),
        ]:
            halves = [read(getattr(lstm, f"{theirs}_l{layer}{way}")) for way in ["", "_reverse"]]
            tensors[f"lstm.{layer}.{ours}"] = join(halves)
    return tensors


def plain(tensors):
    return {name: {"shape": list(tensor.shape), "values": tensor.flatten().tolist()} for name, tensor in tensors.items()}


for name, bias in lstm.named_parameters():
    if name.startswith("bias_hh"):  # polyseme keeps only the sum of the two biases
        getattr(lstm, name.replace("hh", "ih")).data += bias.data

answer = {
    "tensors": plain({"vectors": vectors} | renamed(lambda parameter: parameter)),
    "gradients": plain(renamed(lambda parameter: parameter.grad)),
    "targets": targets.flatten().tolist(),
}
json.dump(answer, sys.stdout)
