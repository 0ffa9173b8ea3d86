"""Prints what Hugging Face transformers computes, for transformer-parity.test.js to compare with.

Reads a JSON list of requests on standard input, and answers each. Importing transformers takes longer than the work.
"""

import json
import sys

import torch
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoTokenizer

WIDTH = 24


def save_tiny(encoder, tokenizer, folder):
    """A checkpoint with the encoder's own settings, tensor names and tokenizer, but small and random."""
    config = AutoConfig.from_pretrained(encoder)
    config.update({"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2})
    config.update({"hidden_dim" if config.model_type == "distilbert" else "intermediate_size": 40})
    model = AutoModelForMaskedLM.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model.base_model


def encode(model, tokenizer, usage):
    """The target's vector, then the sentence's. Offsets are in code points."""
    inputs = tokenizer(usage["text"], return_tensors="pt", return_offsets_mapping=True)
    offsets = inputs["offset_mapping"][0]
    hidden = model(input_ids=inputs["input_ids"]).last_hidden_state[0]
    is_target = (offsets[:, 1] > usage["from"]) & (offsets[:, 0] < usage["to"])
    return torch.stack([hidden[is_target].mean(0), hidden.mean(0)])


def loss(model, tokenizer, head, usages):
    total = 0
    for usage in usages:
        unit = torch.nn.functional.normalize(encode(model, tokenizer, usage)[0], dim=0)
        scores = (head["head.weight"] @ unit + head["head.bias"])[usage["candidates"]]
        total -= usage["weight"] * scores.log_softmax(0) @ torch.tensor(usage["label"]).float()
    return total / len(usages)


def train(model, tokenizer, usages, training, folder):
    head = {"head.weight": torch.randn(3, WIDTH).requires_grad_(), "head.bias": torch.randn(3).requires_grad_()}
    save_file(head, f"{folder}/head.safetensors")
    body = {name: tensor for name, tensor in model.named_parameters() if "pooler" not in name}
    everything = body | head
    loss(model, tokenizer, head, usages).backward()
    gradients = {name: tensor.grad.flatten().tolist() for name, tensor in everything.items()}

    optimiser = torch.optim.AdamW(
        [
            {"params": [p for p in body.values() if p.dim() > 1], "weight_decay": training["weightDecay"]},
            {"params": [p for p in body.values() if p.dim() == 1]},
            {"params": list(head.values()), "lr": training["headLearningRate"]},
        ],
        lr=training["encoderLearningRate"],
        weight_decay=0,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: (training["rateFactors"] + [0])[step])
    for _ in training["rateFactors"]:
        optimiser.zero_grad()
        loss(model, tokenizer, head, usages).backward()
        torch.nn.utils.clip_grad_norm_(everything.values(), training["maxGradientNorm"])
        optimiser.step()
        schedule.step()
    trained = {name: tensor.flatten().tolist() for name, tensor in everything.items()}
    return {"gradients": gradients, "trained": trained}


def answer(encoder, usages, folder=None, training=None):
    """With a folder, it uses a tiny checkpoint of the encoder's family, which it saves there."""
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
    model = (save_tiny(encoder, tokenizer, folder) if folder else AutoModel.from_pretrained(encoder)).eval()
    result = {"family": model.config.model_type, "vectors": [encode(model, tokenizer, usage).tolist() for usage in usages]}
    return result | (train(model, tokenizer, usages, training, folder) if training else {})


torch.set_num_threads(1)
json.dump([answer(**request) for request in json.load(sys.stdin)], sys.stdout)
