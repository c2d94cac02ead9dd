#!/usr/bin/env python3
"""Races the encoder against sentence-transformers and ONNX Runtime, and the search against FAISS.

Needs build/assay_bench, and sentence-transformers, onnxruntime and faiss-cpu. Every encoder gets
the same token ids, so tokenising is timed for none. The peers get sorted batches of each size in
BATCH_SIZES and keep their best. Contenders take turns, and each keeps its best round.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import faiss
import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download, snapshot_download
from sentence_transformers import SentenceTransformer

ROOT = Path(__file__).resolve().parents[3]
BATCH_SIZES = {"short": (8, 32), "long": (1, 8)}
LEAST_COSINES = {16: 0.9999, 8: 0.99}  # By bits.
STORED, WIDTH = 100_000, 384  # As in encoder_bench.cpp.


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "queries", type=Path, help="a CSV file whose first column holds short texts"
    )
    parser.add_argument("logs", type=Path, help="a folder of *.log files")
    parser.add_argument("--threads", type=int, choices=(1, 2, 4, 8), default=2)
    parser.add_argument("--clock", choices=("wall", "cpu"), default="wall")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=("short", "long", "search"))
    parser.add_argument("--bench", type=Path, default=ROOT / "build/assay_bench")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--onnx", default="Xenova/all-MiniLM-L6-v2")
    parser.add_argument("--agreement", type=int, metavar="N", help="only compare N texts' vectors")
    return parser.parse_args()


class Race:
    def __init__(self, options, scratch):
        self.options = options
        self.tokens_file = scratch / "texts.tokens"
        self.folder = snapshot_download(
            options.model, allow_patterns=["*.json", "vocab.txt", "model.safetensors"]
        )
        self.model = SentenceTransformer(self.folder, device="cpu")

    def texts(self, short_count, long_count):
        with self.options.queries.open(newline="", encoding="utf-8") as file:
            short = [row[0] for row in csv.reader(file)][1:]
        draw = random.Random(0)
        logs = sorted(self.options.logs.glob("*.log"))
        logs = draw.sample(logs, min(long_count, len(logs)))
        return {
            "short": draw.sample(short, min(short_count, len(short))),
            "long": [log.read_text(errors="replace")[-4000:] for log in logs],
        }

    def tokenise(self, texts):
        limit = self.model.max_seq_length
        sequences = self.model.tokenizer(texts, truncation=True, max_length=limit)["input_ids"]
        self.tokens_file.write_text("".join(" ".join(map(str, ids)) + "\n" for ids in sequences))
        return sequences

    def bench(self, name):
        environment = {"ASSAY_BENCH_MODEL": self.folder, "ASSAY_BENCH_TOKENS": self.tokens_file}
        flags = [f"--benchmark_filter=^{name}(/|$)", "--benchmark_min_time=0.1"]
        output = subprocess.check_output(
            [self.options.bench, *flags, "--benchmark_format=json"], env=os.environ | environment
        )
        return json.loads(output)["benchmarks"][0]

    def ours(self, name, arguments=""):
        result = self.bench(f"{name}/threads:{self.options.threads}{arguments}")
        return result["cpu_time" if self.options.clock == "cpu" else "real_time"] / 1000

    def timed(self, work):
        clock = time.process_time if self.options.clock == "cpu" else time.perf_counter
        start = clock()
        work()
        seconds = clock() - start
        time.sleep(0.1)  # Lets its threads stop spinning before the next contender starts.
        return seconds

    def peak(self, name):
        """Operations a second on all the threads, or in a second of CPU time."""
        best = max(self.bench(name).get("items_per_second", np.nan) for _ in range(3))
        return best * (self.options.threads if self.options.clock == "wall" else 1)

    def run(self, title, count, operations, contenders, peak):
        best = {}
        for _ in range(self.options.rounds):
            for name, measure in contenders:
                best[name] = min(best.get(name, np.inf), measure())
        print(f"\n{title}")
        for name, seconds in best.items():
            print(
                f"  {name:22}{count / seconds:8.1f}/s {operations / seconds / 1e9:6.1f} Gop/s"
                f"{operations / seconds / peak:6.0%} of float32 peak"
                f"   assay is {seconds / best['assay']:.2f}x"
            )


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


def race_encoders(race, peak):
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = race.options.threads
    onnx_file = hf_hub_download(race.options.onnx, "onnx/model.onnx")
    session = onnxruntime.InferenceSession(onnx_file, settings)
    peers = {
        "sentence-transformers": partial(run_torch, race.model.eval()),
        "ONNX Runtime": partial(run_onnx, session),
    }
    for kind, texts in race.texts(256, 8).items():
        if race.options.only not in (None, kind):
            continue
        sequences = race.tokenise(texts)
        contenders = [
            ("assay", partial(race.ours, "encode_given", "/bits:16")),
            ("assay, 8 bits", partial(race.ours, "encode_given", "/bits:8")),
        ]
        for size in BATCH_SIZES[kind]:
            batches = padded_batches(sequences, size)
            for name, peer in peers.items():
                contenders.append((name, partial(race.timed, partial(peer, batches))))
        title = f"{kind} texts, {np.mean([len(ids) for ids in sequences]):.1f} tokens each"
        operations = product_operations(race.model[0].auto_model.config, sequences)
        race.run(title, len(texts), operations, contenders, peak)


def race_searches(race, peak):
    draw = np.random.default_rng(0)
    index = faiss.IndexFlatIP(WIDTH)
    index.add(draw.random((STORED, WIDTH), np.float32) - 0.5)
    for count in (1, 512):
        queries = draw.random((count, WIDTH), np.float32) - 0.5
        contenders = [
            ("assay", partial(race.ours, "dense_search", f"/queries:{count}")),
            ("FAISS", partial(race.timed, partial(index.search, queries, 10))),
        ]
        title = f"top 10 of {STORED} vectors, {count} at a time"
        race.run(title, count, 2 * STORED * WIDTH * count, contenders, peak)


def lowest_cosine(race, texts, bits):
    race.tokenise(texts)
    race.ours("encode_given", f"/bits:{bits}")
    ours = np.fromfile(race.tokens_file.with_suffix(".f32"), np.float32).reshape(len(texts), -1)
    ours, theirs = ours.astype(float), race.model.encode(texts).astype(float)
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    return ((ours * theirs).sum(axis=1) / lengths).min()


def main():
    options = parse_arguments()
    torch.set_num_threads(options.threads)
    faiss.omp_set_num_threads(options.threads)
    with tempfile.TemporaryDirectory() as scratch:
        race = Race(options, Path(scratch))
        count = options.agreement or 64
        for kind, texts in race.texts(count, max(1, count // 32)).items():
            for bits, least in LEAST_COSINES.items():
                cosine = lowest_cosine(race, texts, bits)
                print(f"lowest cosine in {bits} bits, {len(texts)} {kind} texts: {cosine:.8f}")
                if not cosine >= least:
                    sys.exit("the vectors do not agree with sentence-transformers'")
        if options.agreement:
            return
        peak, fixed_peak = race.peak("float_peak"), race.peak("fixed_peak")
        print(f"{options.threads} threads, {options.clock} time")
        print(f"peak: {peak / 1e9:.0f} Gop/s in float32, {fixed_peak / 1e9:.0f} in fixed point")
        race_encoders(race, peak)
        if options.only in (None, "search"):
            race_searches(race, peak)


if __name__ == "__main__":
    main()
