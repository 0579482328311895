package io.tideline.broker.config;

import io.tideline.protocol.scram.ScramCredential;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Who may do what, as far as a node's file says.
 *
 * @param enforced whether ACLs apply, as they do once any listener can tell its clients apart
 * @param superUsers principals to whom none apply
 * @param openByDefault whether everybody may use a resource that has no ACL
 * @param bootstrapCredentials for users of whom the cluster's metadata has none
 */
public record AccessConfig(
        boolean enforced,
        Set<String> superUsers,
        boolean openByDefault,
        Map<String, List<ScramCredential>> bootstrapCredentials) {}
