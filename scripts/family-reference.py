#!/usr/bin/env python3
"""Remakes tests/classifiers/family: a tiny random classifier of each architecture, with what
transformers and sentence-transformers make of some texts. It also makes fuzzing seeds of them."""

import io
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import transformers
from sentence_transformers import SentenceTransformer, models
from sentencepiece import sentencepiece_model_pb2
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers, processors, trainers
from tokenizers import models as subwords

TESTS = Path(__file__).resolve().parent.parent / "tests"
FAMILY = TESTS / "classifiers/family"
LABELS = ["contradiction", "neutral", "entailment"]
WINDOW = 150  # Past the longest distance that MPNet tells apart.
LESSON = ["the card was lost, and then the new card came late", "it's 12 cafés; they're 中文 too"]
TEXTS = [
    LESSON[0],
    " They're  ﬁne\t12 cafe\u0301s \n 中文🙂🙂 ",
    "the <mask> card<pad> was</s> [SEP] lost",
    "t e n , " * 60,
]
PAIRS = [
    ("the card", "came late"),
    ("t e n " * 90, "new"),
    ("a t " * 60, "e n " * 70),
    ("a t " * 70, "e n " * 60),
]
ROBERTAS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


def word_piece(specials: list[str]) -> Tokenizer:
    tokeniser = Tokenizer(subwords.WordPiece(unk_token="[UNK]"))
    tokeniser.normalizer = normalizers.BertNormalizer()
    tokeniser.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(vocab_size=60, special_tokens=specials)
    tokeniser.train_from_iterator(LESSON, trainer)
    return tokeniser


def byte_pairs() -> Tokenizer:
    tokeniser = Tokenizer(subwords.BPE())
    tokeniser.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(vocab_size=70, special_tokens=ROBERTAS)
    tokeniser.train_from_iterator(LESSON + TEXTS[1:2], trainer)
    return tokeniser


def unigram() -> Tokenizer:
    made = io.BytesIO()
    with tempfile.NamedTemporaryFile("w") as rules:
        print("FB01\t66 69\n65 301\tE9\n9\t20\nA\t20", file=rules, flush=True)
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(LESSON * 3),
            model_writer=made,
            vocab_size=40,
            hard_vocab_limit=False,
            normalization_rule_tsv=rules.name,
            minloglevel=2,
        )
    proto = sentencepiece_model_pb2.ModelProto.FromString(made.getvalue())
    pieces = [(text, 0.0) for text in ROBERTAS] + [(p.piece, p.score) for p in proto.pieces[3:]]
    tokeniser = Tokenizer(subwords.Unigram(pieces, unk_id=3))
    tokeniser.normalizer = normalizers.Sequence(
        [
            normalizers.Precompiled(proto.normalizer_spec.precompiled_charsmap),
            normalizers.Strip(left=False),
            normalizers.Replace(Regex(" {2,}"), "▁"),
        ]
    )
    tokeniser.pre_tokenizer = pre_tokenizers.Metaspace()
    tokeniser.add_special_tokens(ROBERTAS)
    return tokeniser


def tokeniser_for(kind: str) -> Any:
    if kind in ("bert", "distilbert"):
        tokeniser = word_piece(["[PAD]", "[UNK]", "[CLS]", "[SEP]"])
        tokeniser.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    else:
        makers = {"roberta": byte_pairs, "xlm-roberta": unigram}
        tokeniser = makers[kind]() if kind in makers else word_piece([*ROBERTAS, "[UNK]"])
        tokeniser.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokeniser.add_tokens(["Fine", "12 café"])
    types = ["token_type_ids"] if kind == "bert" else []
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokeniser,
        model_max_length=WINDOW,
        pad_token="[PAD]" if kind in ("bert", "distilbert") else "<pad>",
        model_input_names=["input_ids", "attention_mask", *types],
    )


def randomise(model: Any) -> Any:
    for name, weights in model.named_parameters():
        weights.copy_(torch.randn_like(weights) * 0.5 + name.lower().endswith("norm.weight"))
    return model.eval()


def rounded(values: Any) -> list[list[float]]:
    return [[round(value, 5) for value in row] for row in values.tolist()]


def make(kind: str) -> dict[str, Any]:
    folder = FAMILY / kind
    tokeniser = tokeniser_for(kind)
    config = transformers.AutoConfig.for_model(
        kind,
        **{"hidden_dim" if kind == "distilbert" else "intermediate_size": 10},
        hidden_size=6,
        num_attention_heads=2,
        num_hidden_layers=2,
        vocab_size=len(tokeniser),
        max_position_embeddings=WINDOW + 2,
        id2label=dict(enumerate(LABELS)),
        label2id={label: at for at, label in enumerate(LABELS)},
    )
    model = randomise(transformers.AutoModelForSequenceClassification.from_config(config))
    model.save_pretrained(folder)
    tokeniser.save_pretrained(folder)
    (folder / "tokenizer.json").write_text(tokeniser.backend_tokenizer.to_str() + "\n")

    def chances(*texts: Any) -> list[list[float]]:
        given = tokeniser(*texts, truncation=True, padding=True, return_tensors="pt")
        return rounded(model(**given).logits.softmax(-1))

    known: dict[str, Any] = {
        "ids": tokeniser(TEXTS[:3], add_special_tokens=False).input_ids,
        "texts": chances(TEXTS),
        "pairs": chances(*map(list, zip(*PAIRS, strict=True))),
    }
    dense = randomise(models.Dense(6, 4))
    steps = [models.Transformer(str(folder)), models.Pooling(6, "max"), dense]
    sentence = SentenceTransformer(modules=steps)
    known["vectors"] = rounded(sentence.encode(TEXTS[:3], normalize_embeddings=True))
    with tempfile.TemporaryDirectory() as saved:
        sentence.save(saved)
        shutil.copy(Path(saved, "modules.json"), folder)
        for module in ("1_Pooling", "2_Dense"):
            shutil.copytree(Path(saved, module), folder / module)
    if kind == "roberta":
        choose = transformers.pipeline("zero-shot-classification", model=str(folder))
        found = choose(TEXTS[0], ["lost card", "late"])
        labels = [label.replace(" ", "_") for label in found["labels"]]
        known["zero_shot"] = dict(zip(labels, found["scores"], strict=True))
    return known


def write_seed(target: str, kind: str, names: list[str]) -> None:
    parts = [f"\n-- {name}\n".encode() + (FAMILY / kind / name).read_bytes() for name in names]
    seed = TESTS / "fuzz/seeds" / target / kind
    seed.parent.mkdir(exist_ok=True)
    seed.write_bytes(TEXTS[1].encode() + b"".join(parts))


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    shutil.rmtree(FAMILY, ignore_errors=True)
    reference: dict[str, Any] = {"labels": LABELS, "texts": TEXTS, "pairs": PAIRS}
    for kind in ("bert", "distilbert", "roberta", "xlm-roberta", "mpnet"):
        reference[kind] = make(kind)
        files = [file for file in sorted((FAMILY / kind).rglob("*")) if file.is_file()]
        write_seed("encoder", kind, [str(file.relative_to(FAMILY / kind)) for file in files])
        if "roberta" in kind:
            write_seed("tokeniser", kind, ["tokenizer.json"])
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in reference.items()]
    (FAMILY / "reference.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
