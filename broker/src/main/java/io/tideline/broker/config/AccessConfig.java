package io.tideline.broker.config;

import io.tideline.protocol.scram.ScramCredential;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The authorization settings in a node's configuration.
 *
 * @param enforced whether ACLs apply, as they do once any listener authenticates its clients
 * @param superUsers principals to whom no ACL applies
 * @param openByDefault whether everybody may use a resource that has no ACL
 * @param bootstrapCredentials the credentials of users that the cluster's metadata does not have
 */
public record AccessConfig(
        boolean enforced,
        Set<String> superUsers,
        boolean openByDefault,
        Map<String, List<ScramCredential>> bootstrapCredentials) {}
