import json
import subprocess
from urllib.request import Request, urlopen


def rest(yarn, path, method="GET"):
    with urlopen(Request(yarn["url"] + path, method=method, headers={"Authorization": "Bearer " + yarn["token"]})) as reply:
        return json.loads(reply.read() or "null")


def test_spark_job(yarn, tmp_path):
    job = tmp_path / "job.py"
    job.write_text("from pyspark import SparkContext\nprint(SparkContext().range(101).sum())")
    output = subprocess.check_output(["spark-submit", "--master", "yarn", "--num-executors", "1", job], text=True)
    assert "5050" in output.split()
    assert len(rest(yarn, "/ws/v1/cluster/apps")["apps"]["app"]) == 1


def test_lost_node(yarn):
    assert rest(yarn, "/ws/v1/cluster/apps")["apps"] == {}
    rest(yarn, "/yarnlet/v1/nodes/node1/lose", "POST")
    assert rest(yarn, "/ws/v1/cluster/metrics")["clusterMetrics"]["lostNodes"] == 1
