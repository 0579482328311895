package io.tideline.broker.listener;

import com.google.protobuf.ByteString;
import io.tideline.broker.config.AccessConfig;
import io.tideline.metadata.access.Access;
import io.tideline.metadata.access.QuotaEntity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.scram.ScramCredential;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The users in the cluster's metadata, and the bootstrap users in the node's configuration that the metadata has never
 * had.
 */
public record ClusterUsers(Supplier<ClusterImage> images, AccessConfig file) implements Users {
    /** Stands in for the cluster's secret until the metadata has one. */
    private static final byte[] PROCESS_SECRET = ScramCredential.newSalt();

    @Override
    public long version() {
        return images.get().version();
    }

    @Override
    public String clusterSecret() {
        ByteString secret = images.get().access().secret();
        return HexFormat.of().formatHex(secret.isEmpty() ? PROCESS_SECRET : secret.toByteArray());
    }

    @Override
    public List<ScramCredential> credentials(String user) {
        Access access = images.get().access();
        List<ScramCredential> stored = access.credentials(user);
        return stored.isEmpty() && !access.removedUsers().contains(user)
                ? file.bootstrapCredentials().getOrDefault(user, List.of())
                : stored;
    }

    @Override
    public Map<String, Double> quotas(QuotaEntity entity) {
        return images.get().access().quotas(entity);
    }
}
