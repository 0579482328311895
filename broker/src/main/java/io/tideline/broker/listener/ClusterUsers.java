package io.tideline.broker.listener;

import io.tideline.broker.config.AccessConfig;
import io.tideline.metadata.access.QuotaEntity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.scram.ScramCredential;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The users in the cluster's metadata, and those in the node's file of whom that knows nothing. */
public record ClusterUsers(Supplier<ClusterImage> images, AccessConfig file) implements Users {
    @Override
    public long version() {
        return images.get().version();
    }

    @Override
    public String clusterSecret() {
        // Any user can learn the cluster's id.
        return file.bootstrapCredentials().values().stream()
                .flatMap(List::stream)
                .map(ScramCredential::toText)
                .sorted()
                .collect(Collectors.joining("", images.get().clusterId(), ""));
    }

    @Override
    public List<ScramCredential> credentials(String user) {
        List<ScramCredential> stored = images.get().access().credentials(user);
        return stored.isEmpty() ? file.bootstrapCredentials().getOrDefault(user, List.of()) : stored;
    }

    @Override
    public Map<String, Double> quotas(QuotaEntity entity) {
        return images.get().access().quotas(entity);
    }
}
