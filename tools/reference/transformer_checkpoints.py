"""Writes tiny random checkpoints of each family of backbone, and what Python computes from them.

Usage: python tools/reference/transformer_checkpoints.py
"""

import json
import shutil
from pathlib import Path

import torch
from safetensors.torch import save_file
from sentence_transformers import SentenceTransformer
from tokenizers import AddedToken, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import (
    AutoTokenizer,
    BertConfig,
    BertModel,
    DistilBertConfig,
    DistilBertForMaskedLM,
    MPNetConfig,
    MPNetModel,
    RobertaConfig,
    RobertaModel,
)

OUT = Path(__file__).parents[2] / "packages/models/test/transformer/checkpoints"
WIDTH = 24
MAX_TOKENS = 20
DOCUMENTS = [
    ["Yeah.", "well you know I don't think so", "um-hum", "Yeah."],
    ["r u a fan of them or something?"],
    ["", "  two  spaces\tand a tab ", "Café naïve, señor!", "Привет 你好 مرحبا नमस्ते 🙂", "so " * 40],
]
LONG_UTTERANCE = "well you know so the thing " * 25
PROMPT = "know them: "
WORDS = "yeah well you know think so um hum fan of them or some thing two and the".split()


def wordpiece(unknown: int = 1) -> Tokenizer:
    special = ["[PAD]", "[CLS]", "[SEP]", "[MASK]"]
    special.insert(unknown, "[UNK]")
    letters = list("abcdefghijklmnopqrstuvwxyzпривет")
    entries = [*special, *".,!?'-你", *letters, *(f"##{letter}" for letter in letters), *WORDS, "##thing"]
    tokenizer = Tokenizer(
        models.WordPiece({entry: id for id, entry in enumerate(entries)}, unk_token="[UNK]")
    )
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer


def byte_level() -> Tokenizer:
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    merges = list(dict.fromkeys((f"Ġ{word[:end]}", word[end]) for word in WORDS for end in range(len(word))))
    entries = [*special, *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges), "<mask>"]
    tokenizer = Tokenizer(models.BPE({entry: id for id, entry in enumerate(entries)}, merges))
    tokenizer.add_special_tokens([*special, AddedToken("<mask>", lstrip=True)])
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def random_backbone(name: str, is_bert: bool) -> torch.nn.Module:
    """Saves it with its tokenizer. Biases and norms are random too, so that a misplaced one shows."""
    tokenizer = wordpiece() if is_bert else byte_level()
    sizes = dict(hidden_size=WIDTH, num_hidden_layers=2, intermediate_size=32)
    sizes.update(vocab_size=tokenizer.get_vocab_size())
    if is_bert:
        model = BertModel(BertConfig(**sizes, num_attention_heads=3, max_position_embeddings=32))
    else:
        sizes.update(num_attention_heads=12, max_position_embeddings=MAX_TOKENS + 2, type_vocab_size=1)
        model = RobertaModel(RobertaConfig(**sizes, layer_norm_eps=1e-5))
    return save_randomised(name, model, tokenizer)


def save_randomised(name: str, model: torch.nn.Module, tokenizer: Tokenizer) -> torch.nn.Module:
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(OUT / name)
    tokenizer.save(str(OUT / name / "tokenizer.json"), pretty=False)
    return model.eval()


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n", encoding="utf-8")


def sentence_transformer(name: str, is_bert: bool) -> list[list[float]]:
    random_backbone(name, is_bert)
    kinds = ["Transformer", "Pooling", *(["Normalize"] if is_bert else [])]
    paths = ["", "1_Pooling", "2_Normalize"]
    modules = [
        {
            "idx": index,
            "name": str(index),
            "path": paths[index],
            "type": f"sentence_transformers.models.{kind}",
        }
        for index, kind in enumerate(kinds)
    ]
    pooling = {"word_embedding_dimension": WIDTH, "pooling_mode_mean_tokens": True}
    write_json(OUT / name / "modules.json", modules)
    write_json(OUT / name / "1_Pooling/config.json", pooling)
    write_json(
        OUT / name / "sentence_bert_config.json", {"max_seq_length": MAX_TOKENS, "do_lower_case": False}
    )
    model = SentenceTransformer(str(OUT / name), device="cpu")
    return [model.encode(document).mean(0).tolist() for document in DOCUMENTS]


def luar() -> dict[str, list[list[float]]]:
    backbone, head = random_backbone("luar", is_bert=False), torch.nn.Linear(WIDTH, 8)
    tokenizer = AutoTokenizer.from_pretrained(OUT / "luar")
    weights = torch.nn.ModuleDict({"transformer": backbone, "linear": head}).state_dict()
    save_file(weights, OUT / "luar/model.safetensors")
    config = {"model_type": "LUAR", "embedding_size": 8, "use_memory_efficient_attention": False}
    write_json(OUT / "luar/config.json", config)

    results: dict[str, list[list[float]]] = {}
    for document in DOCUMENTS:
        batch = tokenizer(document, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        mask = batch["attention_mask"].unsqueeze(-1)
        counts = mask.sum(1)
        layers = backbone(**batch, output_hidden_states=True).hidden_states
        lower, x = [(states * mask).sum(1) / counts for states in layers[1:]]  # [utterances, width]
        attended = (torch.softmax(x @ x.T / WIDTH**0.5, -1) @ x).amax(0)
        weighted = (x * counts.sqrt()).sum(0) / counts.sqrt().sum()
        vectors = {
            "luar": head(attended),
            "weighted": weighted,
            "weighted+max": torch.cat([weighted, 0.4 * attended]),
            "firstLayer": lower.mean(0),
        }
        for name, vector in vectors.items():
            results.setdefault(name, []).append(vector.tolist())
    return results


def token_means(
    model: torch.nn.Module, tokenizer: Tokenizer, texts: list[str], max_tokens: int
) -> list[float]:
    """The mean over each text's tokens, and then over the texts."""
    tokenizer.enable_truncation(max_tokens)
    states = [model(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state[0] for text in texts]
    return torch.stack([each.mean(0) for each in states]).mean(0).tolist()


def other_families() -> dict[str, list[list[float]]]:
    """DistilBERT is saved inside a larger model, as published. The long utterance has every distance."""
    size = wordpiece().get_vocab_size()
    distilled = DistilBertConfig(
        vocab_size=size, dim=WIDTH, n_layers=2, n_heads=3, hidden_dim=32, max_position_embeddings=MAX_TOKENS
    )
    distilbert = save_randomised("distilbert", DistilBertForMaskedLM(distilled), wordpiece()).distilbert
    sizes = dict(hidden_size=WIDTH, num_hidden_layers=2, num_attention_heads=3, intermediate_size=32)
    # MPNet gives no position to token 1, which is its padding. The unknown token takes another id.
    config = MPNetConfig(**sizes, vocab_size=size, max_position_embeddings=160)
    mpnet = save_randomised("mpnet", MPNetModel(config), wordpiece(unknown=0))
    write_json(OUT / "mpnet/tokenizer_config.json", {"model_max_length": MAX_TOKENS})
    return {
        "distilbert": [token_means(distilbert, wordpiece(), document, MAX_TOKENS) for document in DOCUMENTS],
        "mpnet": [token_means(mpnet, wordpiece(unknown=0), document, MAX_TOKENS) for document in DOCUMENTS],
        "mpnetLong": [token_means(mpnet, wordpiece(unknown=0), [LONG_UTTERANCE], 158)],
    }


def prompted(name: str, include_prompt: bool) -> list[list[float]]:
    model = SentenceTransformer(str(OUT / name), prompts={"mine": PROMPT}, default_prompt_name="mine")
    model.set_pooling_include_prompt(include_prompt)
    return [model.encode(document).mean(0).tolist() for document in DOCUMENTS]


def main() -> None:
    torch.manual_seed(0)
    shutil.rmtree(OUT, ignore_errors=True)
    vectors = {
        "sbert": sentence_transformer("sbert", True),
        "cisr": sentence_transformer("cisr", False),
        **luar(),
        **other_families(),
        **{
            f"{name} {'with' if pooled else 'without'} its prompt": prompted(name, pooled)
            for name in ["sbert", "cisr"]
            for pooled in [True, False]
        },
    }
    ids = {
        name: [tokenizer.encode(text).ids for document in DOCUMENTS for text in document]
        for name, tokenizer in {"sbert": wordpiece(), "cisr": byte_level()}.items()
    }
    texts = {"documents": DOCUMENTS, "longUtterance": LONG_UTTERANCE, "prompt": PROMPT}
    write_json(OUT / "expected.json", {**texts, "vectors": vectors, "ids": ids})


if __name__ == "__main__":
    main()
