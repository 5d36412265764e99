# Prometheus alerts for the metrics of `graph-sync refresh --metrics-file`. Name this file under rule_files.
groups:
  - name: graph-sync
    rules:
      - alert: GraphSyncStale
        expr: time() - graph_sync_last_success_timestamp_seconds > 2 * 86400
        annotations: {summary: "{{ $labels.source }} has had no good refresh for two days: run graph-sync status"}
      - alert: GraphSyncNeedsAnOperator
        expr: graph_sync_held_deletions > 0 or graph_sync_problems{age="new"} > 0 or graph_sync_exit_code == 1 or graph_sync_exit_code == 2
        annotations: {summary: "a refresh of {{ $labels.collection }} failed, held deletions or met new problems: run graph-sync status"}
      - alert: GraphSyncDocumentsWait
        expr: graph_sync_documents{state="waiting"} > 0
        for: 2d
        annotations: {summary: "{{ $value }} documents of {{ $labels.source }} wait for budget or consent: run graph-sync status"}
      - alert: GraphSyncLostDocuments
        expr: >
          graph_sync_last_run_lost_folders > 0
          or graph_sync_last_run_documents{action="deleted"} > 10
          and ignoring (action) graph_sync_last_run_documents{action="deleted"} > ignoring (action) 0.1 * sum without (source, state) (graph_sync_documents)
        annotations: {summary: "{{ $labels.collection }} lost a whole folder or a tenth of its documents: run graph-sync changes --since 1d"}
      - alert: GraphSyncLostFacts
        expr: sum without (kind, action) (graph_sync_last_run_facts{action="withdrawn"}) and graph_sync_last_run_lost_facts_ratio > 0
        annotations: {summary: "{{ $labels.collection }} lost {{ $value }} facts, which is a large share: run graph-sync changes --since 1d"}
