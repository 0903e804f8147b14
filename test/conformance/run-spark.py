"""Runs the SQL statements of a JSON array on a local Spark, and fails with the first that does."""
import json
import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.ui.enabled", "false").config("spark.sql.session.timeZone", "UTC").getOrCreate()
spark.sparkContext.setLogLevel("ERROR")
with open(sys.argv[1], encoding="utf-8") as statements:
    for statement in json.load(statements):
        spark.sql(statement).collect()
