package io.tideline.broker.listener;

import io.tideline.metadata.access.QuotaEntity;
import io.tideline.protocol.scram.ScramCredential;
import java.util.List;
import java.util.Map;

/** The credentials and quotas of the cluster's users. Safe for any thread. */
public interface Users {
    /** Changes whenever any credential or quota may have changed. */
    long version();

    /** Random, and the same on every node of a cluster at the newest version. */
    String clusterSecret();

    List<ScramCredential> credentials(String user);

    Map<String, Double> quotas(QuotaEntity entity);
}
