"""Writes MiniLM-L6 as ONNX Runtime runs it fastest: fused attention, GELU and norms, in int8."""

import sys

import onnx
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

output = sys.argv[1]
source = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
fused = optimize_model(source, "bert", num_heads=12, hidden_size=384, opt_level=0)
assert fused.get_fused_operator_statistics()["Attention"] == 6, "attention was not fused"
fused.save_model_to_file(f"{output}.fp32")
quantize_dynamic(
    f"{output}.fp32",
    output,
    weight_type=QuantType.QInt8,
    per_channel=True,
    reduce_range=True,
    op_types_to_quantize=["MatMul", "Attention"],
    extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
)
