"""Counts the words that --files brought, less those that --archives brought. Both are read on the executors.

Usage: count_words.py RESULT_FILE [PIPE]
With a pipe, it counts again for each "count" in it, lets go of its shuffle at the next line, and stops at the last.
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

if len(sys.argv) > 2:
    orders = open(sys.argv[2])
    while orders.readline() == "count\n":
        print("RESULT", summarize(counted), flush=True)
    # Spark forgets a shuffle when both its Python and its Java objects have been collected.
    del counted
    gc.collect()
    orders.readline()
spark.stop()
