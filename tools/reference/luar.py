"""A tiny LUAR on transformers' RoBERTa, padded, in float64. Writes its vectors, loss and gradients.

python tools/reference/luar.py
"""

import torch
from torch import nn
from training_fixtures import Reader, gradient_of, randomise, supervised_contrastive, values_of, write_fixture
from transformers import RobertaConfig, RobertaModel

CONFIG = {"layers": 2, "hidden": 6, "heads": 2, "intermediate": 10, "layerNormEpsilon": 1e-5}
VOCABULARY, ROW_LENGTH, EMBEDDING_SIZE, TEMPERATURE = 10, 8, 4, 0.2
START, PADDING, END = 0, 1, 2
FIRST_POSITION = PADDING + 1
# Episodes of unequal length, with utterances that recur within one and between two. A digit is a token.
DOCUMENTS = [
    ("ann", ["3", "45678", "93"]),
    ("ann", ["3", "3", "777"]),
    ("bob", ["987654"]),
    ("bob", ["45", "", "86"]),
    ("cat", ["93", "5566"]),
    ("cat", ["4", "38", "699"]),
]


def encode(utterance: str) -> list[int]:
    return [START, *map(int, utterance), END]


class Luar(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        config = RobertaConfig(
            vocab_size=VOCABULARY,
            hidden_size=CONFIG["hidden"],
            num_hidden_layers=CONFIG["layers"],
            num_attention_heads=CONFIG["heads"],
            intermediate_size=CONFIG["intermediate"],
            layer_norm_eps=CONFIG["layerNormEpsilon"],
            max_position_embeddings=FIRST_POSITION + ROW_LENGTH,
            type_vocab_size=1,
        )
        self.transformer = RobertaModel(config, add_pooling_layer=False)
        self.linear = nn.Linear(config.hidden_size, EMBEDDING_SIZE)

    def forward(self, utterances: list[str]) -> torch.Tensor:
        ids = torch.tensor([(encode(text) + [PADDING] * ROW_LENGTH)[:ROW_LENGTH] for text in utterances])
        real = ids != PADDING
        states = self.transformer(ids, attention_mask=real.long()).last_hidden_state
        texts = (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)  # [utterances, hidden]
        attended = (texts @ texts.T / texts.shape[1] ** 0.5).softmax(1) @ texts
        return self.linear(attended.amax(0))

    def export(self, read: Reader) -> dict[str, torch.Tensor]:
        embeddings = self.transformer.embeddings
        named = {
            "embeddings.words": read(embeddings.word_embeddings.weight),
            "embeddings.positions": read(embeddings.position_embeddings.weight)[FIRST_POSITION:],
        }

        def dense(name: str, *parts: nn.Linear) -> None:
            named[f"{name}.kernel"] = torch.cat([read(part.weight) for part in parts]).T
            named[f"{name}.bias"] = torch.cat([read(part.bias) for part in parts])

        def norm(name: str, owner: nn.Module) -> None:
            named[f"{name}.norm.scale"] = read(owner.LayerNorm.weight)
            named[f"{name}.norm.bias"] = read(owner.LayerNorm.bias)

        norm("embeddings", embeddings)
        for index, layer in enumerate(self.transformer.encoder.layer):
            attention = layer.attention.self
            dense(f"layers.{index}.attention.qkv", attention.query, attention.key, attention.value)
            dense(f"layers.{index}.feedForward.input", layer.intermediate.dense)
            for name, output in [("attention", layer.attention.output), ("feedForward", layer.output)]:
                dense(f"layers.{index}.{name}.output", output.dense)
                norm(f"layers.{index}.{name}", output)
        dense("head", self.linear)
        return {f"encoder/{name}": tensor for name, tensor in named.items()}


def main() -> None:
    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    model = Luar().eval()
    randomise(model.parameters(), 0.4)
    for name, parameter in model.named_parameters():
        if name.endswith("LayerNorm.weight"):
            parameter.data += 1
    # Parlance folds the one token type into the positions.
    model.transformer.embeddings.token_type_embeddings.weight.data.zero_()

    vectors = torch.stack([model(utterances) for _, utterances in DOCUMENTS])
    loss = supervised_contrastive(vectors, [speaker for speaker, _ in DOCUMENTS], TEMPERATURE)
    loss.backward()
    write_fixture(
        "luar",
        {
            "config": CONFIG,
            "rowLength": ROW_LENGTH,
            "settings": {"supcon": {"temperature": TEMPERATURE}},
            "tokens": {text: encode(text) for _, utterances in DOCUMENTS for text in utterances},
            "documents": [
                {"speaker": speaker, "utterances": utterances} for speaker, utterances in DOCUMENTS
            ],
            "weights": model.export(values_of),
            "vectors": vectors,
            "losses": {"supcon": {"value": loss.item(), "gradients": model.export(gradient_of)}},
        },
    )


if __name__ == "__main__":
    main()
