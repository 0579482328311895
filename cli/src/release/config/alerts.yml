# Prometheus alert rules for Tideline. They take each cluster for a job whose name begins with "tideline".
groups:
  - name: tideline
    rules:
      - alert: TidelineNodeUnreachable
        expr: up{job=~"tideline.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."
          action: "Start the node again, and read the end of its log. Stop no other node until it is back."

      - alert: TidelineNoController
        expr: sum by (job) (tideline_controller_active) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The cluster has no controller, so no partition can fail over."
          action: "Bring a majority of the voters back. If they are gone for good, follow docs/voters.md."

      - alert: TidelinePartitionsLeaderless
        expr: max by (job) (tideline_cluster_leaderless_partitions) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions can be neither read nor written."
          action: "Start the nodes that 'tideline cluster health' names. An unclean election loses records, and is the last resort."

      - alert: TidelinePartitionsRefuseWrites
        expr: max by (job) (tideline_cluster_below_minimum_partitions - tideline_cluster_leaderless_partitions) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions have too few replicas in sync to take writes."
          action: "Start the nodes that are down, or free their disks. 'tideline cluster health' names them."

      - alert: TidelinePartitionsUnderReplicated
        expr: max by (job) (tideline_cluster_under_replicated_partitions) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partitions lack a replica."
          action: "Find the node in the console. Start it, or if it is gone for good decommission it."

      - alert: TidelineIsrFlapping
        expr: changes(tideline_replica_isr_shrinks_total[30m]) > 5
        labels: {severity: warning}
        annotations:
          summary: "Followers of {{ $labels.instance }} keep falling out of sync."
          action: "The console's events name the follower. Check its disk and its network."

      - alert: TidelineLeadersImbalanced
        expr: max by (job) (tideline_cluster_unpreferred_leader_partitions / tideline_cluster_partitions) > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Many partitions are not led by their preferred leader."
          action: "End any maintenance, then elect the preferred leaders in the console."

      - alert: TidelineUpgradeUnfinished
        expr: max by (job) (tideline_cluster_upgrade_pending) == 1
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: "An upgrade has been under way for a day, and its features still wait."
          action: "'tideline cluster upgrade' names the nodes that it waits for, or says that it is held."

      - alert: TidelineClockOff
        expr: abs(tideline_clock_offset_seconds) > 10 or tideline_clock_trusted == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The clock of {{ $labels.instance }} does not agree with those of most nodes."
          action: "Repair time synchronisation on the nodes that 'tideline cluster health' names, and start any that are down."

      - alert: TidelineDiskFull
        expr: tideline_disk_full == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes no records, since its disk is full."
          action: "Delete a topic, shorten a retention, or grow the file system. The node goes on by itself."

      - alert: TidelineDiskFilling
        expr: tideline_disk_free_bytes / tideline_disk_size_bytes < 0.1 or (tideline_disk_free_bytes / tideline_disk_size_bytes < 0.3 and predict_linear(tideline_disk_free_bytes[1h], 6 * 3600) < 0)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The disk of {{ $labels.instance }} will soon be full."
          action: "Shorten a retention, grow the file system, or add a node."

      - alert: TidelineDiskSlow
        expr: histogram_quantile(0.99, rate(tideline_journal_sync_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Syncs on {{ $labels.instance }} take over 250 ms, and writes wait for them."
          action: "Look for another user of the disk, or for a failing one. Maintenance takes the node's leaderships away meanwhile."

      - alert: TidelineDamageUnrepaired
        expr: tideline_segments_damaged > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has damaged records that no other replica has repaired."
          action: "Bring the partition's other replicas up; the log names it. Then replace the disk."

      - alert: TidelineDamageRepaired
        expr: increase(tideline_segment_repairs_total[6h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has had damaged records repaired."
          action: "Nothing is lost, but plan to replace the disk."

      - alert: TidelineLoopStalls
        expr: increase(tideline_loop_stalls_total[10m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.loop }} loop of {{ $labels.instance }} keeps stalling."
          action: "Give the node more CPU, or more heap if jvm_memory_used_bytes is near its limit."

      - alert: TidelineFilesRunningOut
        expr: process_files_open_files{job=~"tideline.*"} / process_files_max_files > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near its limit of open files."
          action: "Raise LimitNOFILE in its unit, or lower max.connections."

      - alert: TidelineConnectionsRunningOut
        expr: tideline_listener_connections / tideline_listener_connections_limit > 0.8 or on (job, instance) increase(tideline_listener_closed_total{cause="too_many"}[10m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is refusing client connections, or soon will."
          action: "Find the client that leaks them, or raise the heap, max.connections and LimitNOFILE."

      - alert: TidelineClientMemoryShort
        expr: tideline_listener_fetch_waiting > 0 or tideline_listener_memory_bytes / tideline_listener_memory_limit_bytes > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Clients of {{ $labels.instance }} are waiting for memory."
          action: "Look for slow consumers of large records, or give the node more heap and direct memory."

      - alert: TidelineRequestHeapShort
        expr: tideline_listener_request_waiting > 0 or tideline_listener_request_heap_bytes / tideline_listener_request_heap_limit_bytes > 0.75
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Requests to {{ $labels.instance }} are waiting for heap, or soon will."
          action: "Look for clients that send very large requests, or give the node more heap."

      - alert: TidelinePartitionRoomLow
        expr: tideline_replicas / tideline_replicas_limit > 0.9 or tideline_cluster_partitions / tideline_partitions_limit > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The heap of {{ $labels.instance }} can hold few more partitions."
          action: "Give the node more heap, add nodes, or delete topics."

      - alert: TidelineProducersReadFromDisk
        expr: rate(tideline_producers_reads_total[5m]) > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has more active producers than its heap holds, and their writes wait for the disk."
          action: "Give the node more heap, or have the applications share producers."

      - alert: TidelineNodeMayFoundSecondCluster
        expr: tideline_node_may_found == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} would found a second cluster if it lost its data folder."
          action: "Add the cluster.id line that its log gives to its settings."

      - alert: TidelineGroupMemoryLow
        expr: tideline_group_memory_bytes / tideline_group_memory_limit_bytes > 0.75
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The groups on {{ $labels.instance }} are near their memory budget."
          action: "Delete unused groups, or give the node more heap. From 7/8 of the budget, idle groups are evicted."

      - alert: TidelineGroupsEvicted
        expr: increase(tideline_group_evictions_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has evicted idle groups from its memory, and no longer lists them."
          action: "Its log names them. Find what creates throw-away groups, or give the node more heap."

      - alert: TidelineTransactionMemoryLow
        expr: tideline_transaction_memory_bytes / tideline_transaction_memory_limit_bytes > 0.75
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The transactional ids on {{ $labels.instance }} are near their memory budget."
          action: "Have applications reuse their ids, or give the node more heap. From 7/8 of the budget, idle ids are evicted."

      - alert: TidelineTransactionalIdsEvicted
        expr: increase(tideline_transaction_evictions_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has deleted idle transactional ids to make room."
          action: "Its log names examples. Find what creates throw-away ids, or give the node more heap."

      - alert: TidelineCoordinatorWaitingForMemory
        expr: max_over_time(tideline_group_waiting_partitions[1m]) + max_over_time(tideline_transaction_waiting_partitions[1m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has inherited groups or transactional ids that it has no memory to load."
          action: "Bring back the nodes that are down, or give this node more heap."

      - alert: TidelineGroupBehind
        expr: max by (job, group, topic) (tideline_group_lag_seconds) > 600 and on (job, group) tideline_group_members > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} is over ten minutes behind in {{ $labels.topic }}."
          action: "The group's page in the console shows which member is stuck. Restart that one, or add consumers."
