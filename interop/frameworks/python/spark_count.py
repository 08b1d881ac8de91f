"""Counts the words of IN into OUT, on any Spark from 2.4 on."""
import sys

from pyspark import SparkContext

spark = SparkContext()
words = spark.textFile(sys.argv[1]).flatMap(str.split)
counts = words.map(lambda word: (word, 1)).reduceByKey(lambda a, b: a + b, 2)
counts.map(lambda pair: "%s\t%d" % pair).saveAsTextFile(sys.argv[2])
spark.stop()
