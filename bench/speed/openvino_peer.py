"""The peer of the `openvino` rows: MiniLM-L6 in int8. It is handed token ids, and sorts and pads them before its clock starts."""

import json
import os
import sys
import time

sys.modules["openvino_telemetry"] = None  # without it, OpenVINO and NNCF report nothing to Intel
answers, sys.stdout = sys.stdout, sys.stderr  # NNCF prints

import numpy
import openvino

settings = json.loads(sys.argv[1])
MODEL = os.path.join(settings["folder"], f"minilm-l6-int8-{openvino.__version__.split('-')[0]}.xml")
core = openvino.Core()
queues = {}


def inputs_of(batch):
    ids = numpy.zeros((len(batch), max(len(sentence["ids"]) for sentence in batch)), numpy.int64)
    mask = numpy.zeros_like(ids)
    for row, sentence in enumerate(batch):
        ids[row, : len(sentence["ids"])] = sentence["ids"]
        mask[row, : len(sentence["ids"])] = 1
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}


def quantise(sentences):
    """Calibrates on these sentences, unless an earlier run has left the model."""
    if os.path.exists(f"{MODEL}.done"):
        return
    import nncf
    from huggingface_hub import hf_hub_download

    source = core.read_model(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    calibration = nncf.Dataset([inputs_of([sentence]) for sentence in sentences])
    model = nncf.quantize(source, calibration, model_type=nncf.ModelType.TRANSFORMER, subset_size=len(sentences))
    openvino.save_model(model, MODEL, compress_to_fp16=False)
    open(f"{MODEL}.done", "w").close()


def queue_of(streams, precision):
    if (streams, precision) not in queues:
        config = {
            "NUM_STREAMS": streams,
            "INFERENCE_NUM_THREADS": settings["threads"],
            "INFERENCE_PRECISION_HINT": precision,
            "ENABLE_HYPER_THREADING": True,
        }
        # Two requests a stream, so that no stream waits for Python.
        queues[streams, precision] = openvino.AsyncInferQueue(core.compile_model(MODEL, "CPU", config), 2 * streams)
    return queues[streams, precision]


def encode(sentences, batchSize, streams, precision, withVectors=False):
    """Gives the seconds, and if asked each target's mean vector, which a timed run is spared."""
    queue = queue_of(streams, precision)
    ordered = sorted(sentences, key=lambda sentence: -len(sentence["ids"]))
    batches = [ordered[first : first + batchSize] for first in range(0, len(ordered), batchSize)]
    inputs = [inputs_of(batch) for batch in batches]
    vectors = {}

    def pool(request, batch):
        for sentence, hidden in zip(batch, request.get_output_tensor().data):
            for i, (start, end) in enumerate(sentence["tokenRanges"]):
                vectors[sentence["firstTarget"] + i] = hidden[start:end].mean(0).tolist()

    queue.set_callback(pool if withVectors else lambda *_: None)
    began = time.perf_counter()
    for batch, tensors in zip(batches, inputs):
        queue.start_async(tensors, batch, share_inputs=True)
    queue.wait_all()
    seconds = time.perf_counter() - began
    return {"seconds": seconds, "vectors": [value for target in sorted(vectors) for value in vectors[target]]}


def precisions():
    """Those in which it can compute what lies between the int8 products."""
    is_held_back = "ONEDNN_MAX_CPU_ISA" in os.environ  # it then still lists bf16, but has no kernels for it
    has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES") and not is_held_back
    return ["f32", "bf16"] if has_bf16 else ["f32"]


def kernels(precision):
    """The names of its matrix products' kernels, which tell the instruction set."""
    model = core.compile_model(MODEL, "CPU", {"INFERENCE_PRECISION_HINT": precision})
    model(inputs_of([{"ids": range(16)}]))
    nodes = [node.get_rt_info() for node in model.get_runtime_model().get_ops()]
    return sorted({node["primitiveType"].astype(str) for node in nodes if node["layerType"].astype(str) == "FullyConnected"})


tasks = {task.__name__: task for task in (quantise, encode, precisions, kernels)}
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(tasks[request.pop("task")](**request)), file=answers, flush=True)
