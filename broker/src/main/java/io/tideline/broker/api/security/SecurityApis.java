package io.tideline.broker.api.security;

import io.tideline.broker.access.Guard;
import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.api.ForwardingHandler;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.message.Apis;

/** The APIs for ACLs, users and quotas. */
public final class SecurityApis {
    private SecurityApis() {}

    public static void register(GuardedApis apis, ApiContext node) {
        AclHandlers acls = new AclHandlers(
                node::image, node.control(), node.config().access().enforced());
        DescribeCredentialsHandler users = new DescribeCredentialsHandler(node::image);
        DescribeQuotasHandler quotas = new DescribeQuotasHandler(node::image);
        apis.serve(Apis.DESCRIBE_ACLS, Guard.onCluster(AclOperation.DESCRIBE, AclHandlers::undescribed), acls::describe)
                .serve(
                        Apis.CREATE_ACLS,
                        Guard.onCluster(AclOperation.ALTER, AdminCalls.CREATE_ACLS::refuse),
                        acls::create)
                .serve(
                        Apis.DELETE_ACLS,
                        Guard.onCluster(AclOperation.ALTER, AdminCalls.DELETE_ACLS::refuse),
                        acls::delete)
                .serve(
                        Apis.DESCRIBE_USER_SCRAM_CREDENTIALS,
                        Guard.onCluster(AclOperation.DESCRIBE, DescribeCredentialsHandler::undescribed),
                        users::describe)
                .serve(
                        Apis.ALTER_USER_SCRAM_CREDENTIALS,
                        Guard.onCluster(AclOperation.ALTER, AdminCalls.ALTER_USER_SCRAM_CREDENTIALS::refuse),
                        new ForwardingHandler<>(node.control(), AdminCalls.ALTER_USER_SCRAM_CREDENTIALS))
                .serve(
                        Apis.DESCRIBE_CLIENT_QUOTAS,
                        Guard.onCluster(AclOperation.DESCRIBE_CONFIGS, DescribeQuotasHandler::undescribed),
                        quotas::describe)
                .serve(
                        Apis.ALTER_CLIENT_QUOTAS,
                        Guard.onCluster(AclOperation.ALTER_CONFIGS, AdminCalls.ALTER_CLIENT_QUOTAS::refuse),
                        new ForwardingHandler<>(node.control(), AdminCalls.ALTER_CLIENT_QUOTAS));
    }
}
