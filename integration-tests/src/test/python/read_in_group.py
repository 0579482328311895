"""Prints a topic's values up to its present end as a member of a group, and commits.

Usage: read_in_group.py BOOTSTRAP_SERVERS GROUP TOPIC
"""

import sys

from kafka import KafkaConsumer, TopicPartition

servers, group, topic = sys.argv[1:]
consumer = KafkaConsumer(
    topic,
    bootstrap_servers=servers.split(","),
    group_id=group,
    auto_offset_reset="earliest",
    enable_auto_commit=False,
    fetch_max_wait_ms=50,
)
ends = consumer.end_offsets([TopicPartition(topic, index) for index in consumer.partitions_for_topic(topic)])

while not consumer.assignment() or any(consumer.position(partition) < end for partition, end in ends.items()):
    for records in consumer.poll(timeout_ms=50).values():
        for record in records:
            if record.value is not None:
                print(record.value.decode())

consumer.commit()
consumer.close()
