package io.tideline.cli.deployment;

import java.util.Set;

/** The names in the folder that {@code cluster init} makes. Beside them, it has a folder for each host. */
final class DeploymentLayout {
    static final String SPEC = "cluster.properties";
    static final String LOCK = ".lock";
    static final String AUTHORITY_CERTIFICATE = "ca.crt";
    static final String AUTHORITY_KEY = "ca.key";
    static final String ADMIN = "admin.properties";
    static final String ADMIN_FOR_KAFKA = "admin-kafka.properties";
    static final String CLIENTS = "clients";

    private DeploymentLayout() {}

    static boolean isOwnName(String name) {
        return Set.of(SPEC, AUTHORITY_CERTIFICATE, AUTHORITY_KEY, ADMIN, ADMIN_FOR_KAFKA, CLIENTS)
                .contains(name);
    }
}
