"""The peer of the `train` row."""

import torch
import transformers
from fine_tuning import BERT_SETTINGS, Classifier, serve, settings
from safetensors.torch import load_file

torch.set_num_threads(settings["threads"])
bert = transformers.BertModel.from_pretrained(settings["encoder"], add_pooling_layer=False, **BERT_SETTINGS)
classifier = Classifier(bert)
classifier.load_state_dict(load_file(settings["head"]), strict=False)
serve(classifier.gradient, classifier.epoch)
