package io.tideline.broker.access;

import io.tideline.broker.config.AccessConfig;
import io.tideline.metadata.access.AclBinding;
import io.tideline.metadata.access.Acls;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.text.RateLimitedLog;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Authorizes callers by the ACLs in the metadata and the node's own settings. Safe for any thread. */
public final class Authorizer {
    private final AccessConfig config;
    private final Supplier<ClusterImage> images;
    private final RateLimitedLog denials =
            new RateLimitedLog(20, Duration.ofSeconds(10), LoggerFactory.getLogger(Authorizer.class)::info);

    public Authorizer(AccessConfig config, Supplier<ClusterImage> images) {
        this.config = config;
        this.images = images;
    }

    /** The caller's current rights, for one request. {@code api} is for the log. */
    public Rights rightsOf(Caller caller, String api) {
        return !config.enforced() || config.superUsers().contains(caller.principal())
                ? Rights.UNLIMITED
                : new Rights(images.get().access().acls(), config.openByDefault(), caller, api, denials);
    }

    /**
     * Tests whether all of these callers may describe a topic. Callers that no ACL distinguishes are checked only once.
     */
    public Predicate<String> visibleToAll(Collection<Caller> callers) {
        Acls acls = images.get().access().acls();
        Map<String, Set<String>> namedHosts = new HashMap<>();
        List<Rights> rights = callers.stream()
                .map(caller -> {
                    Set<String> named = namedHosts.computeIfAbsent(
                            caller.principal(),
                            principal -> acls.concerning(principal)
                                    .map(AclBinding::host)
                                    .collect(Collectors.toSet()));
                    return new Caller(caller.principal(), named.contains(caller.address()) ? caller.address() : "", "");
                })
                .distinct()
                .map(caller -> rightsOf(caller, ""))
                .toList();
        return topic -> rights.stream().allMatch(one -> one.sees(topic));
    }
}
