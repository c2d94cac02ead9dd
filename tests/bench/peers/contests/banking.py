"""Banking77 from text to report, with nothing cached but the weights."""

import json
import os
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
from huggingface_hub import hf_hub_download, snapshot_download

from contests.contest import ASSAY, Contest, only_run, peer_program, require

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
NO_TELEMETRY = {"OPENVINO_TELEMETRY_OPTOUT": "1"}


def agree(ours, theirs):
    run, peer = only_run(ours), json.loads(theirs)
    accuracies = f"{run['accuracy']['value']:.1%} against {peer['accuracy']:.1%}"
    require(run["n"] == peer["n"] and run["errors"] == 0, "not every case was scored")
    require(run["accuracy"]["value"] > peer["accuracy"] - 0.01, f"accuracy is {accuracies}")
    return f"accuracy {accuracies}"


def write_corpus(options, folder):
    folder.mkdir()
    for split in ("train", "test"):
        file = folder / f"{split}.csv"
        if (options.data / "banking77").is_dir():
            shutil.copyfile(options.data / "banking77" / file.name, file)
        else:
            for command in (["fetch"], ["export", "--split", split, "-o", file]):
                done = subprocess.run([ASSAY, "corpus", *command, "banking77"], stdout=2)
                require(done.returncode == 0, "Banking77 is not under --data, and was not fetched")
        rows = pd.read_csv(file).rename(columns={"category": "label"})[["text", "label"]]
        if options.scale < 1:
            rows = rows.sample(frac=options.scale, random_state=0)
        rows.to_csv(file, index=False)


def add_openvino_weights(weights):
    """sentence-transformers cannot export them with this PyTorch, so they come from ONNX."""
    os.environ.update(NO_TELEMETRY)
    import openvino

    model = openvino.Core().read_model(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    )
    openvino.save_model(model, weights / "openvino/openvino_model.xml", compress_to_fp16=False)


def corpus_and_weights(options, folder):
    corpus, weights = folder / "banking77", folder / "weights"
    write_corpus(options, corpus)
    wanted = ["*.json", "vocab.txt", "model.safetensors"]
    snapshot_download(MODEL, local_dir=weights, allow_patterns=wanted)
    return corpus, weights


def draws_agree(ours, theirs):
    (cell,), peer = json.loads(ours)["suite"]["cells"], json.loads(theirs)
    accuracies = f"{cell['accuracy']['value']:.1%} against {peer['accuracy']:.1%}"
    require(cell["draws"] == peer["draws"], "not every draw was scored")
    require(abs(cell["accuracy"]["value"] - peer["accuracy"]) < 0.01, f"accuracy is {accuracies}")
    return f"mean accuracy {accuracies}"


def few_shot(options, folder):
    corpus, weights = corpus_and_weights(options, folder)
    protocol = ["--per-label", "8", "--draws", "10", "--keep-leaks", "--json"]
    yield Contest(
        work="Banking77, ten draws of eight a label",
        peer="sentence-transformers, scikit-learn",
        ours=[ASSAY, "eval", corpus, "-c", f"linear:{weights},c=1", *protocol],
        theirs={"torch": peer_program("few_shot_stack.py", weights, corpus)},
        agree=draws_agree,
        speed_goal=3,
        environment={"HF_HUB_OFFLINE": "1"},
    )


def contests(options, folder):
    corpus, weights = corpus_and_weights(options, folder)
    add_openvino_weights(weights)
    exact = Contest(
        work="Banking77, text to report",
        peer="sentence-transformers, FAISS, scikit-learn",
        ours=[ASSAY, "eval", corpus, "-c", f"knn:{weights}", "--keep-leaks", "--json"],
        theirs={
            backend: peer_program("embedding_stack.py", backend, weights, corpus)
            for backend in ("torch", "openvino")
        },
        agree=agree,
        speed_goal=2,
        memory_goal=3,
        environment={"HF_HUB_OFFLINE": "1", **NO_TELEMETRY},
    )
    yield exact
    eight_bits = [ASSAY, "eval", corpus, "-c", f"knn:{weights},precision=8"]
    eight_bits += ["--keep-leaks", "--json"]
    yield replace(exact, work="the same with `precision=8`", ours=eight_bits)
