"""Counts the words that --files brought, less those that --archives brought. Both are read on the executors.

Usage: count_words.py RESULT_FILE [--steered]
When steered, it counts again for each line on its input, and then lets go of its shuffle.
"""
import gc
import json
import os
import sys

from pyspark import SparkContext

COPIES = 4


def read_words(_):
    with open("words.txt") as words, open("lists/stop.txt") as stop:
        unwanted = stop.read().split()
        place = (os.environ["CONTAINER_ID"], os.environ["NM_PORT"])
        return [(word, (1, {place})) for word in words.read().split() if word not in unwanted]


def summarize(counted):
    rows = counted.collect()
    places = sorted({place for _, (_, seen) in rows for place in seen})
    return json.dumps({
        "counts": {word: count for word, (count, _) in rows},
        "containers": [container for container, _ in places],
        "nodes": sorted({node for _, node in places}),
    })


spark = SparkContext()
counted = spark.parallelize(range(COPIES), COPIES).flatMap(read_words).reduceByKey(lambda a, b: (a[0] + b[0], a[1] | b[1]))
with open(sys.argv[1], "w") as result:
    result.write(summarize(counted))

if "--steered" in sys.argv:
    while input() == "count":
        print("RESULT", summarize(counted), flush=True)
    # Spark forgets a shuffle when both its Python and its Java objects have been collected.
    del counted
    gc.collect()
    sys.stdin.read()
spark.stop()
