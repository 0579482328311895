package io.tideline.broker.api.security;

import io.tideline.broker.access.Guard;
import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.message.Apis;

/** The APIs for ACLs, users and quotas. */
public final class SecurityApis {
    private SecurityApis() {}

    public static void register(GuardedApis apis, ApiContext node) {
        AclHandlers acls = new AclHandlers(
                node::image, node.control(), node.config().access().enforced());
        CredentialHandlers users = new CredentialHandlers(node::image, node.control());
        QuotaHandlers quotas = new QuotaHandlers(node::image, node.control());
        apis.serve(Apis.DESCRIBE_ACLS, Guard.onCluster(AclOperation.DESCRIBE, AclHandlers::undescribed), acls::describe)
                .serve(Apis.CREATE_ACLS, Guard.onCluster(AclOperation.ALTER, AclHandlers::uncreated), acls::create)
                .serve(Apis.DELETE_ACLS, Guard.onCluster(AclOperation.ALTER, AclHandlers::undeleted), acls::delete)
                .serve(
                        Apis.DESCRIBE_USER_SCRAM_CREDENTIALS,
                        Guard.onCluster(AclOperation.DESCRIBE, CredentialHandlers::undescribed),
                        users::describe)
                .serve(
                        Apis.ALTER_USER_SCRAM_CREDENTIALS,
                        Guard.onCluster(AclOperation.ALTER, CredentialHandlers::unaltered),
                        users::alter)
                .serve(
                        Apis.DESCRIBE_CLIENT_QUOTAS,
                        Guard.onCluster(AclOperation.DESCRIBE_CONFIGS, QuotaHandlers::undescribed),
                        quotas::describe)
                .serve(
                        Apis.ALTER_CLIENT_QUOTAS,
                        Guard.onCluster(AclOperation.ALTER_CONFIGS, QuotaHandlers::unaltered),
                        quotas::alter);
    }
}
