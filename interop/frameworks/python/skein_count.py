"""Counts the words of the file IN in a skein service, and prints that container's aggregated log."""
import sys
import time

import skein

service = skein.Service(
    resources=skein.Resources(memory=128, vcores=1),
    files={"words": sys.argv[1]},
    script="tr -s ' ' '\\n' <words | sort | uniq -c | awk '{ print $2 \"\\t\" $1 }'",
)
with skein.Client() as client:
    application = client.submit(skein.ApplicationSpec(name="count", services={"count": service}))
    while client.application_report(application).state not in ("FINISHED", "FAILED", "KILLED"):
        time.sleep(0.2)
    status = client.application_report(application).final_status
    logs = client.application_logs(application)
print(logs.dumps())
sys.exit(0 if status == "SUCCEEDED" else 1)
