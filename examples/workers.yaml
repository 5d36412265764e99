# The settings of the profile "workers" in docker-compose.yml, for the coordinator and for each worker.
# As they are, workers parse PDF, Office and HTML files and read scans. Add extract and embed to give them a model's work too.
state: /data/.graph-sync
sources: [{path: /docs}]
distribute: {temporal: "temporal:7233", store: /data/store}
