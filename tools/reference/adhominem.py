"""A tiny AdHominem in PyTorch and float64. Writes its vectors, losses and gradients as a fixture.

It reads the papers plainly: one token, window and pair at a time, with no padding, masks or shared work.
The Bayes factor is a ratio of Gaussian densities, not the closed form that Parlance uses.

    python tools/reference/adhominem.py
"""

import torch
from torch import nn
from torch.distributions import MultivariateNormal
from torch.nn.functional import binary_cross_entropy_with_logits
from training_fixtures import Reader, gradient_of, randomise, supervised_contrastive, values_of, write_fixture

SIZES = {
    "windowLength": 5,
    "hopLength": 3,
    "maxWindows": 4,
    "charactersPerWord": 4,
    "characterSize": 2,
    "characterFilters": 3,
    "filterWidth": 3,
    "wordSize": 3,
    "wordHidden": 2,
    "windowHidden": 3,
    "vectorSize": 5,
}
BAYES_SIZE = 3
TEMPERATURE = 0.2
WORDS = ["¶", "i", "so", "well", "you", "know", "the"]
CHARACTERS = list("eiklnosw")
UNKNOWN = 1
# Documents 2k and 2k + 1 are a pair. They cover unknown and overlong words, one window, and too many windows.
DOCUMENTS = [
    ("ann", ["well i know", "so"]),
    ("ann", ["the weather"]),
    ("bob", ["you know the snow is so slow", "i know", "well well well you knew it all along"]),
    ("cat", ["so"]),
    ("cat", ["i see", "you know i like kiwis"]),
    ("cat", ["well so do i"]),
    ("dan", ["the the the", "no"]),
    ("bob", ["nonsense you know", "so i sell wool"]),
]


def row_of(entry: str, entries: list[str]) -> int:
    return 2 + entries.index(entry) if entry in entries else UNKNOWN


class AttentiveLstm(nn.Module):
    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, hidden, bidirectional=True)
        self.keys = nn.Linear(2 * hidden, 2 * hidden)
        self.query = nn.Linear(2 * hidden, 1, bias=False)

    def forward(self, sequence: torch.Tensor) -> torch.Tensor:
        states, _ = self.lstm(sequence)  # [steps, 2 * hidden]
        return (self.query(self.keys(states).tanh()).softmax(0) * states).sum(0)

    def export(self, level: str, read: Reader) -> dict[str, torch.Tensor]:
        named = {
            "attention.kernel": read(self.keys.weight).T,
            "attention.bias": read(self.keys.bias),
            "attention.query": read(self.query.weight).T,
        }
        for direction, suffix in [("forward", "l0"), ("backward", "l0_reverse")]:
            matrices = [read(getattr(self.lstm, f"weight_{source}_{suffix}")) for source in ["ih", "hh"]]
            named[f"{direction}.kernel"] = torch.cat(matrices, 1).T
            named[f"{direction}.bias"] = read(getattr(self.lstm, f"bias_ih_{suffix}"))
        return {f"{level}.{name}": tensor for name, tensor in named.items()}


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        width, filters = SIZES["filterWidth"], SIZES["characterFilters"]
        # The last row of the word table is the unknown topic's, which is not used here.
        self.words = nn.Embedding(len(WORDS) + 3, SIZES["wordSize"], padding_idx=0)
        self.characters = nn.Embedding(len(CHARACTERS) + 2, SIZES["characterSize"], padding_idx=0)
        self.convolution = nn.Conv1d(SIZES["characterSize"], filters, width, padding=width - 1)
        self.word_level = AttentiveLstm(SIZES["wordSize"] + filters, SIZES["wordHidden"])
        self.window_level = AttentiveLstm(2 * SIZES["wordHidden"], SIZES["windowHidden"])
        self.metric = nn.Linear(2 * SIZES["windowHidden"], SIZES["vectorSize"])

    def embed(self, token: str) -> torch.Tensor:
        slots = SIZES["charactersPerWord"]
        rows = ([row_of(character, CHARACTERS) for character in token] + [0] * slots)[:slots]
        spelling = self.convolution(self.characters(torch.tensor(rows)).T).tanh().amax(1)
        return torch.cat([self.words(torch.tensor(row_of(token, WORDS))), spelling])

    def forward(self, utterances: list[str]) -> torch.Tensor:
        words = torch.stack([self.embed(token) for text in utterances for token in [*text.split(), "¶"]])
        starts = range(0, len(words), SIZES["hopLength"])[: SIZES["maxWindows"]]
        windows = [self.word_level(words[start : start + SIZES["windowLength"]]) for start in starts]
        return self.metric(self.window_level(torch.stack(windows))).tanh()

    def export(self, read: Reader) -> dict[str, torch.Tensor]:
        return {
            "words": read(self.words.weight),
            "characters": read(self.characters.weight),
            "convolution.kernel": read(self.convolution.weight).permute(2, 1, 0),
            "convolution.bias": read(self.convolution.bias),
            **self.word_level.export("word", read),
            **self.window_level.export("window", read),
            "metric.kernel": read(self.metric.weight).T,
            "metric.bias": read(self.metric.bias),
        }


def precision(factor: torch.Tensor) -> torch.Tensor:
    upper = factor.triu(1) + factor.diagonal().exp().diag()
    return upper @ upper.T + 1e-6 * torch.eye(len(factor))


def bayes_factor(layer: nn.ParameterDict, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    pair = torch.cat([(vector @ layer["projection"] + layer["bias"]).relu() for vector in [left, right]])
    between, within = (
        precision(layer[name]).inverse().contiguous() for name in ["betweenFactor", "withinFactor"]
    )
    noise = torch.block_diag(within, within)
    same = MultivariateNormal(layer["mean"].repeat(2), between.repeat(2, 2) + noise)
    different = MultivariateNormal(layer["mean"].repeat(2), torch.block_diag(between, between) + noise)
    return same.log_prob(pair) - different.log_prob(pair)


def losses_of(vectors: torch.Tensor, heads: nn.ModuleDict) -> dict[str, torch.Tensor]:
    speakers = [speaker for speaker, _ in DOCUMENTS]
    same = torch.tensor(
        [float(one == other) for one, other in zip(speakers[::2], speakers[1::2], strict=True)]
    )
    left, right = vectors[::2], vectors[1::2]
    distances = (left - right).square().sum(1)
    too_far, too_near = same * (distances - 1).relu(), (1 - same) * (3 - distances).relu()
    assert too_far.any() and too_near.any(), f"Both margins must be in play: {distances}"
    ratios = torch.stack([bayes_factor(heads["bayes"], *pair) for pair in zip(left, right, strict=True)])
    return {
        "contrastive": (too_far.square() + too_near.square()).mean(),
        "bce": binary_cross_entropy_with_logits(
            heads["bce"]["offset"] - heads["bce"]["slope"] * distances, same
        ),
        "bayes": binary_cross_entropy_with_logits(ratios, same),
        "supcon": supervised_contrastive(vectors, speakers, TEMPERATURE),
    }


def main() -> None:
    torch.manual_seed(3)
    torch.set_default_dtype(torch.float64)
    square = (BAYES_SIZE, BAYES_SIZE)
    shapes: dict[str, dict[str, tuple[int, ...]]] = {
        "bce": {"slope": (), "offset": ()},
        "bayes": {
            "projection": (SIZES["vectorSize"], BAYES_SIZE),
            "bias": (BAYES_SIZE,),
            "mean": (BAYES_SIZE,),
            "betweenFactor": square,
            "withinFactor": square,
        },
    }
    heads = nn.ModuleDict(
        {
            loss: nn.ParameterDict({name: torch.zeros(shape) for name, shape in own.items()})
            for loss, own in shapes.items()
        }
    )
    encoder = Encoder()
    randomise(encoder.parameters(), 1)
    randomise(heads.parameters(), 0.5)
    for name, parameter in encoder.named_parameters():
        # Parlance's LSTM has one bias where PyTorch's has two.
        if "bias_hh" in name:
            parameter.data.zero_()
        # Large biases would drown the text, and give every document nearly the same vector.
        elif "bias" in name:
            randomise([parameter], 0.1)
    randomise([encoder.metric.weight], 2)
    for table in [encoder.words, encoder.characters]:
        table.weight.data[0] = 0

    def export(read: Reader, losses: list[str]) -> dict[str, torch.Tensor]:
        named = {f"encoder/{name}": tensor for name, tensor in encoder.export(read).items()}
        return named | {
            f"{loss}/{name}": read(heads[loss][name]) for loss in losses for name in shapes.get(loss, {})
        }

    vectors = torch.stack([encoder(utterances) for _, utterances in DOCUMENTS])
    results = {}
    for name, loss in losses_of(vectors, heads).items():
        encoder.zero_grad()
        loss.backward(retain_graph=True)
        results[name] = {"value": loss.item(), "gradients": export(gradient_of, [name])}
    write_fixture(
        "adhominem",
        {
            "sizes": SIZES,
            "settings": {"bayes": {"size": BAYES_SIZE}, "supcon": {"temperature": TEMPERATURE}},
            "vocabulary": {"words": WORDS, "characters": CHARACTERS, "topics": []},
            "documents": [
                {"speaker": speaker, "utterances": utterances} for speaker, utterances in DOCUMENTS
            ],
            "weights": export(values_of, list(shapes)),
            "vectors": vectors,
            "losses": results,
        },
    )


if __name__ == "__main__":
    main()
