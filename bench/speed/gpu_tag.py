"""The peer of gpu-tag-vs-pytorch: Hugging Face's fast tokenizer and the shipped model's encoder, and nothing more."""

import itertools
import json
import sys
import time
from pathlib import Path

import numpy
import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer

DEVICE = "cuda"
folder = Path(json.loads(sys.argv[1])["folder"])
# cuDNN's attention is compiled anew for each shape, and sentences come in many.
torch.backends.cuda.enable_cudnn_sdp(False)

tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
tokenizer.no_padding()
tokenizer.enable_truncation(512)
shape = json.loads((folder / "manifest.json").read_text())["architecture"]["encoder"]
config = transformers.BertConfig(
    hidden_size=shape["hidden"],
    num_hidden_layers=shape["layers"],
    num_attention_heads=shape["heads"],
    intermediate_size=shape["intermediate"],
    attn_implementation="sdpa",
)
bert = transformers.BertModel(config, add_pooling_layer=False)
stored = load_file(folder / "model.safetensors")
bert.load_state_dict(
    {
        name: stored[name] * stored[f"{name}.scales"][:, None] if f"{name}.scales" in stored else stored[name]
        for name in bert.state_dict()
    }
)
bert = bert.eval().to(DEVICE, torch.bfloat16)


@torch.inference_mode()
def encode(texts, batch_size):
    """Sorted by length. The vectors stay on the GPU, and only the last batch's are returned."""
    sequences = sorted((encoding.ids for encoding in tokenizer.encode_batch_fast(texts)), key=len, reverse=True)
    for first in range(0, len(sequences), batch_size):
        batch = sequences[first : first + batch_size]
        mask = numpy.arange(len(batch[0])) < numpy.fromiter(map(len, batch), int)[:, None]
        ids = numpy.zeros(mask.shape, numpy.int64)
        ids[mask] = numpy.fromiter(itertools.chain.from_iterable(batch), numpy.int64)
        ids, mask = (torch.from_numpy(values).to(DEVICE, non_blocking=True) for values in (ids, mask))
        hidden = bert(input_ids=ids, attention_mask=mask).last_hidden_state
    return hidden[0, 1].tolist()


def seconds(texts, batch_size):
    start = time.perf_counter()
    encode(texts, batch_size)
    return time.perf_counter() - start


def best_batch_size(texts):
    seconds(texts, 2048)  # sets kernels and memory up
    return min([256, 512, 1024, 2048], key=lambda size: seconds(texts, size))


def first_vector(text):
    return encode([text], 1)


TASKS = {task.__name__: task for task in [seconds, best_batch_size, first_vector]}
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(TASKS[request.pop("task")](**request)), flush=True)
