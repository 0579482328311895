package io.tideline.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.message.ProduceResponse;
import io.tideline.protocol.record.KeyHash;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.record.RecordHeader;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

record SendRecord(Viewer viewer) implements Action {
    private static final short ACKS_ALL = -1;
    private static final int TIMEOUT_MILLIS = 8_000;

    @Override
    public void requireRights() {
        InternalTopic.checkWrite(viewer.topic().name())
                .ifPresent(refusal -> ProblemException.check(refusal.error().code(), refusal.message()));
        AllowedActions.require(viewer.allowedActions().sending(viewer.topic()), "write to this topic", "Write on it");
    }

    @Override
    public String title() {
        return "Send a record to " + viewer.topic().name();
    }

    @Override
    public String backHref() {
        return Links.topic(viewer.topic().name());
    }

    @Override
    public List<String> subjects() {
        return List.of("topic");
    }

    @Override
    public List<Field> fields() {
        return List.of(
                Field.lines("value", "Value", "Sent as UTF-8, exactly as it is typed."),
                Field.line("key", "Key", "Leave it empty for none."),
                Field.checkbox(
                        "tombstone",
                        "Send a tombstone",
                        "A key with no value, which deletes that key from a compacted topic."),
                Field.lines("headers", "Headers", "Optional. One on each line, as name=value."),
                Field.line("partition", "Partition", "Leave it empty to go by the key, as Java's clients do."));
    }

    @Override
    public Plan plan() {
        Topic topic = viewer.topic();
        String keyText = viewer.request().field("key");
        byte[] key = keyText.isEmpty() ? null : keyText.getBytes(UTF_8);
        String value = Dialog.lines(viewer, "value");
        boolean isTombstone = !viewer.field("tombstone").isEmpty();
        if (isTombstone && (key == null || !value.isEmpty())) {
            throw ProblemException.badInput(
                    "A tombstone has a key and no value. Give the key, and leave the value empty.");
        }
        List<Map.Entry<String, String>> headers = Dialog.pairs(viewer, "headers");
        int count = topic.partitions().size();
        int partition = (int) viewer.number("partition", "The partition", 0, count - 1L)
                .orElseGet(() -> viewer.number("chosen", "The partition", 0, count - 1L)
                        .orElseGet(() -> key == null
                                ? ThreadLocalRandom.current().nextInt(count)
                                : KeyHash.partitionOf(key, count)));
        List<Detail> details = new ArrayList<>(List.of(
                new Detail("Key", key == null ? "(none)" : DisplayFormat.text(keyText)),
                new Detail(
                        "Value",
                        isTombstone
                                ? "(none: a tombstone)"
                                : value.isEmpty() ? "(empty)" : DisplayFormat.text(value))));
        headers.forEach(header ->
                details.add(new Detail("Header", DisplayFormat.text(header.getKey() + "=" + header.getValue()))));
        return new Plan(
                "Send this record to partition %d of “%s”? It cannot be taken back.".formatted(partition, topic.name()),
                details,
                Map.of("chosen", Integer.toString(partition)),
                () -> {
                    RecordBatch batch = new RecordBatchBuilder()
                            .add(
                                    System.currentTimeMillis(),
                                    key,
                                    isTombstone ? null : value.getBytes(UTF_8),
                                    headers.stream()
                                            .map(header -> new RecordHeader(
                                                    header.getKey(),
                                                    header.getValue().getBytes(UTF_8)))
                                            .toList())
                            .build();
                    long offset = send(topic, partition, batch);
                    return viewer.allowedActions().reading(topic)
                            ? Links.to(
                                    "/records",
                                    "topic",
                                    topic.name(),
                                    "partition",
                                    partition,
                                    "position",
                                    offset,
                                    Console.NOTICE_FIELD,
                                    "sent")
                            : Links.to("/topic", "topic", topic.name(), Console.NOTICE_FIELD, "sent");
                });
    }

    private long send(Topic topic, int partition, RecordBatch batch) {
        ProduceRequest request = new ProduceRequest(
                null,
                ACKS_ALL,
                TIMEOUT_MILLIS,
                List.of(new ProduceRequest.TopicProduceData(
                        topic.name(),
                        Message.NO_UUID,
                        List.of(new ProduceRequest.PartitionProduceData(partition, batch.bytes())))));
        ProduceResponse.PartitionProduceResponse answer = viewer.change(
                        viewer.leaderOf(topic, partition), Apis.PRODUCE, request)
                .responses()
                .get(0)
                .partitionResponses()
                .get(0);
        ProblemException.check(answer.errorCode(), answer.errorMessage());
        return answer.baseOffset();
    }
}
