package io.tideline.broker.monitoring;

import io.tideline.broker.access.Authorizer;
import io.tideline.broker.event.RecentEvents;
import io.tideline.broker.health.ClusterHealth;
import io.tideline.broker.http.Logins;
import io.tideline.broker.metrics.Lags;
import io.tideline.broker.query.PeerQueries;
import io.tideline.broker.routing.NodeSettings;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.upgrade.UpgradeStatus;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a node gives its console. */
public record ConsoleSources(
        Supplier<ClusterHealth> health,
        Function<ClusterImage, UpgradeStatus> upgrade,
        Supplier<NodeSettings> settings,
        Logins logins,
        Authorizer authorizer,
        PeerQueries queries,
        Lags lags,
        RecentEvents events) {}
