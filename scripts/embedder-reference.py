#!/usr/bin/env python3
"""Remakes the token ids and embeddings that tests/classifiers/embedders compares with.

They come from tokenizers and sentence-transformers. With --sample, it writes a larger reference,
which the tests read when ASSAY_EMBEDDER_REFERENCE names it.
"""

import argparse
import csv
import hashlib
import json
import random
import shutil
import string
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from sentence_transformers import SentenceTransformer
from tokenizers import BertWordPieceTokenizer, Tokenizer
from transformers import AutoTokenizer, pipeline

TESTS = Path(__file__).resolve().parent.parent / "tests/classifiers"
TINY = TESTS / "embedders/tiny"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
PREFIXES = {
    MINILM: "",
    "sentence-transformers/all-MiniLM-L12-v2": "",
    "intfloat/e5-small-v2": "query: ",
    "sentence-transformers/all-distilroberta-v1": "",
    "sentence-transformers/all-mpnet-base-v2": "",
    "sentence-transformers/distiluse-base-multilingual-cased-v2": "",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "",
}
SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TOKENISERS = [*list(PREFIXES)[3:], MINILM, SST2, "FacebookAI/xlm-roberta-base"]
TINY_PIECES = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase, "cafe", "Café", "un"],
    *["##able", "##a", "##e", "##s", "##ᅡ", "ᄒ", "中", "文", ":", "[", "]", "!", "$", "query"],
    *["sep", "—"],
]
AWKWARD = [
    "",
    "Café CAFÉ cafe\u0301s unable unables unablex",
    "a中文b 하 🙂 a🙂 👩\u200d💻 — $b!",
    "a\x00e b\x1b\x7fs\tc\r\nd\x0be\x85a\xa0f\u2028g\u200bs\ufeff\ufffd\ue000 h",
    "a[SEP]b [sep] [MASK][CLS] [[UNK]] [SEP",
    "İstanbul ΟΔΟΣ Straße ﬁ Ǆ ｆｕｌｌ",
    "a" * 100 + " " + "a" * 101,
]
SENTENCES = [
    "My card hasn't arrived, and it's been 2 weeks!",
    "error[E0382]: borrow of moved value: `naïve` 中文 🙂 [SEP]\n  --> src/main.rs:14:9",
]
# Letters of Unicode 16, whose lower case utf8proc 2.8 does not know.
TOO_NEW = {0xA7CB, 0xA7DC}


def ids_of(tokeniser: Any, text: str) -> list[int]:
    return list(tokeniser.encode(text, add_special_tokens=False).ids)


def digest_of(tokeniser: Any, texts: Iterable[str]) -> str:
    tokeniser.no_truncation()
    tokeniser.no_padding()
    digest = hashlib.sha256()
    for text in texts:
        digest.update(("".join(f"{id} " for id in ids_of(tokeniser, text)) + "\n").encode())
    return digest.hexdigest()


def embedded(model: Any, texts: list[str], prefix: str = "") -> list[dict[str, Any]]:
    vectors = model.encode([prefix + text for text in texts], normalize_embeddings=True)
    return [
        {"text": text, "vector": [round(value, 5) for value in vector.tolist()]}
        for text, vector in zip(texts, vectors, strict=True)
    ]


def tiny_reference() -> dict[str, Any]:
    (TINY / "1_Pooling").mkdir(parents=True, exist_ok=True)
    (TINY / "vocab.txt").write_text("\n".join(TINY_PIECES) + "\n")
    uncased = BertWordPieceTokenizer(str(TINY / "vocab.txt"))
    cased = BertWordPieceTokenizer(str(TINY / "vocab.txt"), lowercase=False)
    uncased.save(str(TINY / "tokenizer.json"), pretty=False)
    modules = [
        {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for at, (kind, path) in enumerate([("Transformer", ""), ("Pooling", "1_Pooling")])
    ]
    (TINY / "modules.json").write_text(json.dumps(modules) + "\n")
    (TINY / "sentence_bert_config.json").write_text('{"max_seq_length": 32}\n')
    reference: dict[str, Any] = {
        "tokens": [
            {"text": text, "uncased": ids_of(uncased, text), "cased": ids_of(cased, text)}
            for text in AWKWARD
        ]
    }
    for mode in ["cls_token", "mean_tokens"]:
        pooling = {"word_embedding_dimension": 21, "pooling_mode_mean_tokens": False}
        pooling[f"pooling_mode_{mode}"] = True
        (TINY / "1_Pooling/config.json").write_text(json.dumps(pooling) + "\n")
        with tempfile.TemporaryDirectory() as folder:
            for source in [TESTS / "encoder/tiny", TINY]:
                shutil.copytree(source, folder, dirs_exist_ok=True)
            reference[mode] = embedded(SentenceTransformer(folder), AWKWARD[:5])
    return reference


def token_digests(data: Path) -> dict[str, Any]:
    uncased = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    cased = BertWordPieceTokenizer(hf_hub_download(MINILM, "vocab.txt"), lowercase=False)
    points = [*range(0xD800), *range(0xE000, 0x32400), *range(0xE0000, 0xE0200)]
    characters = [" ".join(f"a{chr(point)}a" for point in points if point not in TOO_NEW)]
    digests: dict[str, Any] = {
        "uncased": digest_of(uncased, characters),
        "cased": digest_of(cased, characters),
    }
    for folder, pattern in [("banking77", "*.csv"), ("sib200", "*.tsv"), ("veloren", "*.log")]:
        files = sorted((data / folder).rglob(pattern))[:30]
        texts = [file.read_bytes().decode(errors="replace") for file in files]
        digests[folder] = {
            name: digest_of(AutoTokenizer.from_pretrained(name).backend_tokenizer, texts)
            for name in TOKENISERS
        }
    return digests


def sample_of(data: Path, count: int) -> list[str]:
    chance = random.Random(0)
    with (data / "banking77/train.csv").open(newline="") as file:
        queries = [row["text"] for row in csv.DictReader(file)]
    logs = chance.sample(sorted((data / "veloren/logs").glob("*.log")), count // 10)
    ends = [log.read_text(errors="replace")[-chance.randrange(100, 700) :] for log in logs]
    rows = [line for tsv in sorted(data.glob("sib200/*/train.tsv")) for line in tsv.open()]
    topics = [row.split("\t")[-1].strip() for row in chance.sample(rows, count // 4)]
    return chance.sample(queries, count - len(ends) - len(topics)) + topics + ends + AWKWARD


def real_embeddings(texts: list[str]) -> dict[str, Any]:
    found = {}
    for name, prefix in PREFIXES.items():
        model = SentenceTransformer(name)
        # sentence-transformers cuts a longer text, where assay reads on.
        room = model.max_seq_length
        short = [text for text in texts if len(model.tokenizer(prefix + text).input_ids) <= room]
        found[name] = embedded(model, short, prefix)
    scores = pipeline("text-classification", model=SST2)(texts, top_k=None, truncation=True)
    found[SST2] = [
        {"text": text, "probabilities": {one["label"]: one["score"] for one in own}}
        for text, own in zip(texts, scores, strict=True)
    ]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has banking77, sib200 and veloren")
    parser.add_argument("--sample", nargs=2, metavar=("COUNT", "FILE"))
    arguments = parser.parse_args()
    if arguments.sample:
        count, file = arguments.sample
        reference = real_embeddings(sample_of(arguments.data, int(count)))
    else:
        file = TESTS / "embedders/reference.json"
        reference = {"tiny": tiny_reference(), "token_digests": token_digests(arguments.data)}
        reference |= real_embeddings(SENTENCES)
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in reference.items()]
    Path(file).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
