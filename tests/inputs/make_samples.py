"""Remakes tests/inputs/arrow with the libraries that people use: pip install datasets pandas."""

import shutil
from datetime import datetime
from pathlib import Path

import datasets
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import feather

HERE = Path(__file__).parent / "arrow"
shutil.rmtree(HERE, ignore_errors=True)
(HERE / "shards/data").mkdir(parents=True)


def reviews(labels):
    names = datasets.ClassLabel(names=["bad", "good"])
    columns = {
        "text": [f"review {n} of {len(labels)}" for n in range(len(labels))],
        "label": labels,
    }
    features = datasets.Features({"text": datasets.Value("string"), "label": names})
    return datasets.Dataset.from_dict(columns, features=features)


train, test = reviews([0, 1, 1, 0, 1, 1]), reviews([1, 1, 0, 1])
for at in range(2):
    train.shard(2, at).to_parquet(HERE / f"shards/data/train-0000{at}-of-00002.parquet")
test.to_parquet(HERE / "shards/data/test-00000-of-00001.parquet")
datasets.DatasetDict(train=train, test=test).save_to_disk(HERE / "saved")
reviews([0, 1, -1]).to_parquet(HERE / "unlabelled.parquet")
test.add_column("prediction", [1, 0, 0, 1]).to_parquet(HERE / "ids.parquet")
chances = [[0.5, 0.25, 0.25], [0.25, 0.5, 0.25], [0.25, 0.25, 0.5]]
stars = datasets.Dataset.from_dict({"label": [0, 1, 2], "pred": [0, 1, 2], "probs": chances})
stars.cast_column("label", datasets.ClassLabel(names=["1", "2", "3"])).to_parquet(
    HERE / "stars.parquet"
)

typed = pd.DataFrame(
    {
        "text": ["café", "line\nbreak"],
        "label": pd.Categorical(["a", "b"]),
        "time": [datetime(2024, 3, 15, 10, 30), datetime(2024, 3, 16)],
        "features.size": [1.5, float("nan")],
        "must_pass": [True, False],
        "evidence": [["x", "y"], []],
        "meta": [{"city": "Oslo"}, {"city": "Rome"}],
    },
    index=[7, 9],
)
typed.to_parquet(HERE / "typed.parquet", compression="zstd")
feather.write_feather(typed, HERE / "typed.feather")

# A few kilobytes that unpack to 4 GiB.
one_text = pa.DictionaryArray.from_arrays(pa.array([0] * 4096), ["x" * 2**20])
bomb = pa.table({"text": one_text, "label": ["a"] * 4096})
pq.write_table(
    bomb,
    HERE / "bomb.parquet",
    compression="zstd",
    store_schema=False,
    dictionary_pagesize_limit=2**22,
)
