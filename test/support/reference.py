"""Prints what Hugging Face transformers computes, for reference.test.js to compare with.

Reads a JSON request on standard input. With "tiny", it first saves a small random model.
"""

import json
import sys

import torch
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModel, AutoTokenizer

request = json.load(sys.stdin)
folder = request["folder"]
torch.manual_seed(0)
torch.set_num_threads(1)
tokenizer = AutoTokenizer.from_pretrained(request["encoder"], add_prefix_space=True)

if "tiny" in request:
    config = AutoConfig.for_model(
        **request["tiny"], vocab_size=len(tokenizer), hidden_size=24, num_hidden_layers=2, num_attention_heads=2
    )
    model = AutoModel.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
else:
    model = AutoModel.from_pretrained(request["encoder"])
model.eval()


def encode(usage):
    """The target's vector, then the sentence's. Offsets are in code points."""
    inputs = tokenizer(usage["text"], return_tensors="pt", return_offsets_mapping=True)
    offsets = inputs["offset_mapping"][0]
    hidden = model(input_ids=inputs["input_ids"]).last_hidden_state[0]
    is_target = (offsets[:, 1] > usage["from"]) & (offsets[:, 0] < usage["to"])
    return torch.stack([hidden[is_target].mean(0), hidden.mean(0)])


def loss():
    total = 0
    for usage in request["usages"]:
        unit = torch.nn.functional.normalize(encode(usage)[0], dim=0)
        scores = (head["head.weight"] @ unit + head["head.bias"])[usage["candidates"]]
        total -= usage["weight"] * scores.log_softmax(0) @ torch.tensor(usage["label"]).float()
    return total / len(request["usages"])


answer = {"vectors": [encode(usage).tolist() for usage in request["usages"]]}

if "training" in request:
    training = request["training"]
    head = {"head.weight": torch.randn(3, 24).requires_grad_(), "head.bias": torch.randn(3).requires_grad_()}
    save_file(head, f"{folder}/head.safetensors")
    body = {name: tensor for name, tensor in model.named_parameters() if "pooler" not in name}
    everything = body | head
    loss().backward()
    answer["gradients"] = {name: tensor.grad.flatten().tolist() for name, tensor in everything.items()}

    optimiser = torch.optim.AdamW(
        [
            {"params": [p for p in body.values() if p.dim() > 1], "weight_decay": training["weightDecay"]},
            {"params": [p for p in body.values() if p.dim() == 1]},
            {"params": list(head.values()), "lr": training["headLearningRate"]},
        ],
        lr=training["encoderLearningRate"],
        weight_decay=0,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: (request["rateFactors"] + [0])[step])
    for _ in request["rateFactors"]:
        optimiser.zero_grad()
        loss().backward()
        torch.nn.utils.clip_grad_norm_(everything.values(), training["maxGradientNorm"])
        optimiser.step()
        schedule.step()
    answer["trained"] = {name: tensor.flatten().tolist() for name, tensor in everything.items()}

json.dump(answer, sys.stdout)
