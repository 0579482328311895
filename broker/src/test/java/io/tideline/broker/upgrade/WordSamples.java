package io.tideline.broker.upgrade;

import io.tideline.coordinator.golden.Samples;
import io.tideline.metadata.access.QuotaKind;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.topic.LiveKey;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.version.ClusterVersion;
import java.util.Map;
import java.util.stream.Stream;

/** The names and numbers that metadata records carry in fields of plain text or integers. */
final class WordSamples {
    private WordSamples() {}

    static void of(ClusterVersion version, Samples samples) {
        TopicConfig.DEFAULTS.describe(3, Map.of()).stream()
                .filter(setting ->
                        TopicConfig.featuresOf(Stream.of(setting.name())).allMatch(version::has))
                .forEach(setting -> samples.addWord("topic-setting", setting.name() + " " + valuesOf(setting.name())));
        LiveKey.names().stream()
                .filter(name -> LiveKey.featuresOf(Stream.of(name)).allMatch(version::has))
                .forEach(name -> samples.addWord("live-setting", name));
        Stream.of(QuotaKind.values())
                .filter(kind -> kind.feature().stream().allMatch(version::has))
                .forEach(kind -> samples.addWord("quota", kind.key()));
        Stream.of(InternalTopic.values()).forEach(topic -> samples.addWord("internal-topic", topic.topicName()));
        Stream.of(ResourceType.values()).forEach(type -> samples.addWord("acl-resource", type.code()));
        Stream.of(AclOperation.values()).forEach(operation -> samples.addWord("acl-operation", operation.code()));
        Stream.of(Scram.values()).forEach(mechanism -> samples.addWord("scram-mechanism", mechanism.code()));
    }

    /** As a refusal lists them. */
    private static String valuesOf(String topicSetting) {
        return TopicConfig.check(Map.of(topicSetting, "?"), 3)
                .orElseThrow()
                .message()
                .replaceFirst(".* It must be ", "");
    }
}
