"""The encoder against ONNX Runtime and PyTorch, and the search against FAISS, in one process each.

Every encoder gets the same token ids, so tokenising is timed for none. The peers get sorted batches
of each size in BATCH_SIZES and keep their best. Contenders take turns, and keep their best round.
"""

import csv
import json
import os
import random
import subprocess
import time
from functools import partial
from pathlib import Path

import faiss
import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download, snapshot_download
from sentence_transformers import SentenceTransformer

from contests.banking import MODEL
from contests.contest import ASSAY, require
from contests.table import against_goal, machine, three_digits

ONNX = "Xenova/all-MiniLM-L6-v2"
BATCH_SIZES = {"short": (8, 32), "long": (1, 8)}
LEAST_COSINES = {16: 0.9999, 8: 0.99}  # By bits.
STORED, WIDTH = 100_000, 384  # As in encoder_bench.cpp.


class Race:
    def __init__(self, options, scratch):
        self.options = options
        self.tokens_file = scratch / "texts.tokens"
        self.folder = snapshot_download(
            MODEL, allow_patterns=["*.json", "vocab.txt", "model.safetensors"]
        )
        self.model = SentenceTransformer(self.folder, device="cpu").eval()
        self.peaks = {}

    def texts(self):
        queries, logs = (
            self.options.data / "banking77/train.csv",
            self.options.data / "veloren/logs",
        )
        require(queries.is_file() and logs.is_dir(), "--data lacks banking77 or veloren")
        with queries.open(newline="", encoding="utf-8") as file:
            short = [row[0] for row in csv.reader(file)][1:]
        draw = random.Random(0)
        long = draw.sample(sorted(logs.glob("*.log")), 16)
        return {
            "short": draw.sample(short, 256),
            "long": [log.read_text(errors="replace")[-4000:] for log in long],
        }

    def tokenise(self, texts):
        limit = self.model.max_seq_length
        sequences = self.model.tokenizer(texts, truncation=True, max_length=limit)["input_ids"]
        self.tokens_file.write_text("".join(" ".join(map(str, ids)) + "\n" for ids in sequences))
        return sequences

    def bench(self, name):
        environment = {"ASSAY_BENCH_MODEL": self.folder, "ASSAY_BENCH_TOKENS": self.tokens_file}
        flags = [f"--benchmark_filter=^{name}(/|$)", "--benchmark_min_time=0.3"]
        output = subprocess.check_output(
            [Path(ASSAY).with_name("assay_bench"), *flags, "--benchmark_format=json"],
            env=os.environ | environment,
        )
        return json.loads(output)["benchmarks"][0]

    def encode(self, bits):
        return self.bench(f"encode_given/threads:{self.options.cores}/bits:{bits}")

    def search(self, count):
        return self.bench(f"dense_search/threads:{self.options.cores}/queries:{count}")

    def best_seconds(self, contenders):
        best = {}
        for _ in range(self.options.rounds):
            for name, measure in contenders:
                best[name] = min(best.get(name, np.inf), measure())
        return best

    def row(self, work, peer, count, operations, bits, ours, theirs, goal=None):
        if bits not in self.peaks:
            tries = (self.bench(f"peak/bits:{bits}") for _ in range(3))
            self.peaks[bits] = max(one.get("items_per_second", 0) for one in tries)
        peak = self.peaks[bits] * self.options.cores
        share = f"{operations / ours / peak:.0%} of {peak / 1e9:.0f}" if peak else "not measured"
        rates = [three_digits(count / seconds) for seconds in (ours, theirs)]
        return f"| {' | '.join([work, peer, *rates, against_goal(theirs / ours, goal), share])} |"


def seconds_of(bench, argument):
    return bench(argument)["real_time"] / 1000


def timed(work):
    start = time.perf_counter()
    work()
    seconds = time.perf_counter() - start
    time.sleep(0.1)  # Lets its threads stop spinning before the next contender starts.
    return seconds


def padded_batches(sequences, size):
    ordered = sorted(sequences, key=len, reverse=True)
    batches = []
    for at in range(0, len(ordered), size):
        ids = np.zeros((len(ordered[at : at + size]), len(ordered[at])), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(ordered[at : at + size]):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        batches.append({"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})
    return batches


def run_torch(model, batches):
    with torch.inference_mode():
        for batch in batches:
            model({name: torch.from_numpy(values) for name, values in batch.items()})


def run_onnx(session, batches):
    for batch in batches:
        session.run(None, batch)


def product_operations(config, sequences):
    width = config.hidden_size
    linear = 4 * width * width + 2 * width * config.intermediate_size
    a_layer = sum(len(ids) * (linear + 2 * len(ids) * width) for ids in sequences)
    return 2 * config.num_hidden_layers * a_layer


def lowest_cosine(race, texts, bits):
    race.encode(bits)
    ours = np.fromfile(race.tokens_file.with_suffix(".f32"), np.float32).reshape(len(texts), -1)
    ours, theirs = ours.astype(float), race.model.encode(texts).astype(float)
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    cosine = ((ours * theirs).sum(axis=1) / lengths).min()
    require(cosine >= LEAST_COSINES[bits], f"in {bits} bits, a cosine is only {cosine}")
    return cosine


def race_encoders(race, cosines):
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = race.options.cores
    peers = {"PyTorch, float32": partial(run_torch, race.model)}
    for name, file in (("float32", "model.onnx"), ("8 bits", "model_quantized.onnx")):
        session = onnxruntime.InferenceSession(hf_hub_download(ONNX, f"onnx/{file}"), settings)
        peers[f"ONNX Runtime, {name}"] = partial(run_onnx, session)
    for kind, texts in race.texts().items():
        sequences = race.tokenise(texts)
        contenders = []
        for bits in LEAST_COSINES:
            cosines[bits] = min(cosines.get(bits, 1), lowest_cosine(race, texts, bits))
            contenders.append((bits, partial(seconds_of, race.encode, bits)))
        for size in BATCH_SIZES[kind]:
            batches = padded_batches(sequences, size)
            for name, peer in peers.items():
                contenders.append((name, partial(timed, partial(peer, batches))))
        best = race.best_seconds(contenders)
        work = f"texts of {np.mean([len(ids) for ids in sequences]):.0f} tokens"
        operations = product_operations(race.model[0].auto_model.config, sequences)
        for peer, bits, goal in zip(peers, (16, 16, 8), (None, 1.8, 1.2), strict=True):
            title = work + (", `precision=8`" if bits == 8 else "")
            yield race.row(title, peer, len(texts), operations, bits, best[bits], best[peer], goal)


def race_searches(race):
    draw = np.random.default_rng(0)
    index = faiss.IndexFlatIP(WIDTH)
    index.add(draw.random((STORED, WIDTH), np.float32) - 0.5)
    for count in (1, 512):
        queries = draw.random((count, WIDTH), np.float32) - 0.5
        ours = partial(seconds_of, race.search, count)
        theirs = partial(timed, partial(index.search, queries, 10))
        best = race.best_seconds([("assay", ours), ("FAISS", theirs)])
        work = f"top 10 of {STORED:,} vectors, {count} at once"
        yield race.row(work, "FAISS", count, 2 * STORED * WIDTH * count, 32, *best.values())


def encoder_table(options, scratch):
    torch.set_num_threads(options.cores)
    faiss.omp_set_num_threads(options.cores)
    race, cosines = Race(options, scratch), {}
    lines = [
        "| Work | Peer | assay, a second | The peer | Times as fast (goal) | Share of peak Gop/s |",
        "|---|---|--:|--:|--:|--:|",
        *race_encoders(race, cosines),
        *race_searches(race),
        "",
        f"Best of {options.rounds} on {machine()}. Instruction set: {race.encode(16)['label']}.",
        f"Lowest cosine with PyTorch's vector: {cosines[16]:.7f}, and {cosines[8]:.3f} in 8 bits.",
    ]
    return "\n".join(lines)
