"""Lists, inspects, submits and kills through yarn-api-client. Prints what it saw as JSON."""
import json
import os
import time

from yarn_api_client import ResourceManager
from yarn_api_client.errors import APIError


def bearer(request):
    request.headers["Authorization"] = "Bearer " + os.environ["YARNLET_TOKEN"]
    return request


def until(check):
    while not check():
        time.sleep(0.05)


yarn = ResourceManager([os.environ["YARNLET_URL"]], auth=bearer)
app = yarn.cluster_new_application().data["application-id"]
yarn.cluster_submit_application({
    "application-id": app,
    "application-name": "from python",
    "queue": "b",
    "am-container-spec": {"commands": {"command": "sleep 3600"}},
    "resource": {"memory": 1024, "vCores": 1},
})
until(lambda: "amContainerLogs" in yarn.cluster_application(app).data["app"])
attempt = yarn.cluster_application_attempts(app).data["appAttempts"]["appAttempt"][0]
until(lambda: yarn.cluster_application_attempt_containers(app, attempt["appAttemptId"]).data["container"])
seen = {
    "info": yarn.cluster_information().data["clusterInfo"]["state"],
    "nodes": yarn.cluster_metrics().data["clusterMetrics"]["activeNodes"],
    "listed": [each["name"] for each in yarn.cluster_applications(states=["ACCEPTED"], queue="b").data["apps"]["app"]],
    "nodeMemory": yarn.cluster_node(attempt["nodeId"]).data["node"]["usedMemoryMB"],
    "capacity": yarn.cluster_queue_partition(yarn.cluster_scheduler_queue("b"), "")["absoluteCapacity"],
}
yarn.cluster_application_kill(app)
until(lambda: yarn.cluster_application_state(app).data["state"] == "KILLED")

try:
    # With no endpoint, it finds the ResourceManager through HADOOP_CONF_DIR.
    ResourceManager().cluster_applications()
    ResourceManager().cluster_new_application()
except APIError as refusal:
    seen["withoutToken"] = str(refusal)
print(json.dumps(seen))
