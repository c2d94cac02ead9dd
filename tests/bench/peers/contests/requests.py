"""Cases against a model that answers at once, so that only the harness is timed."""

import json
import subprocess

from contests.contest import ASSAY, Contest, only_run, peer_program, require

LABELS = ("billing", "delivery", "login", "refund", "returns")


def agree(ours, theirs):
    run, peer = only_run(ours), json.loads(theirs)
    require(run["n"] == run["usage"]["requests"] == peer["n"], "not one request a case")
    require(abs(run["accuracy"]["value"] - peer["accuracy"]) < 1e-9, "the accuracies differ")
    return "the same number of cases and the same accuracy"


def contests(options, folder):
    count = round(5000 * options.scale)
    cases = folder / "cases.jsonl"
    with cases.open("w") as file:
        for number in range(count):
            # The server says which label it read, and one label in seven is another.
            said = LABELS[number % len(LABELS)]
            label = LABELS[(number + (number % 7 == 0)) % len(LABELS)]
            text = f"Ticket {number}: I wrote last week about <{said}>, and nobody has answered."
            print(json.dumps({"id": f"t{number}", "text": text, "label": label}), file=file)

    with subprocess.Popen(peer_program("instant_model.py"), stdout=subprocess.PIPE) as server:
        try:
            url = server.stdout.readline().decode().strip()
            yield Contest(
                work=f"{count:,} cases against a loopback model",
                peer="Inspect",
                ours=[ASSAY, "eval", cases, "--json", "-c", f"openai:instant,url={url},key_env="],
                theirs={
                    f"{connections} connections": peer_program(
                        "inspect_eval.py", cases, url, str(connections)
                    )
                    for connections in (8, 32)
                },
                agree=agree,
                speed_goal=30,
                memory_goal=10,
            )
        finally:
            server.terminate()
