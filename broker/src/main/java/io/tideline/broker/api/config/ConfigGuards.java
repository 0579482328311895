package io.tideline.broker.api.config;

import static io.tideline.protocol.acl.AclOperation.ALTER_CONFIGS;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE_CONFIGS;
import static io.tideline.protocol.acl.ResourceType.TOPIC;

import io.tideline.broker.access.AuthorizationResult;
import io.tideline.broker.access.AuthorizedSplit;
import io.tideline.broker.access.Denials;
import io.tideline.broker.access.Rights;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.AlterConfigsRequest;
import io.tideline.protocol.message.AlterConfigsResponse;
import io.tideline.protocol.message.DescribeConfigsRequest;
import io.tideline.protocol.message.DescribeConfigsResponse;
import io.tideline.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse;
import java.util.List;

/**
 * The guards of the APIs for settings. A topic's settings need a right on the topic, and all others a right on the
 * cluster.
 */
public final class ConfigGuards {
    private static final byte OF_TOPIC = 2;

    private ConfigGuards() {}

    public static AuthorizationResult<DescribeConfigsRequest, DescribeConfigsResponse> describe(
            DescribeConfigsRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.resources(),
                        one -> grants(rights, DESCRIBE_CONFIGS, one.resourceType(), one.resourceName()),
                        one -> {
                            Refusal why = denial(DESCRIBE_CONFIGS, one.resourceType());
                            return new DescribeConfigsResult(
                                    why.error().code(),
                                    why.message(),
                                    one.resourceType(),
                                    one.resourceName(),
                                    List.of());
                        })
                .pass(
                        resources -> new DescribeConfigsRequest(
                                resources, request.includeSynonyms(), request.includeDocumentation()),
                        DescribeConfigsResponse::results,
                        results -> new DescribeConfigsResponse(0, results));
    }

    public static AuthorizationResult<AlterConfigsRequest, AlterConfigsResponse> replace(
            AlterConfigsRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.resources(),
                        one -> grants(rights, ALTER_CONFIGS, one.resourceType(), one.resourceName()),
                        one -> {
                            Refusal why = denial(ALTER_CONFIGS, one.resourceType());
                            return new AlterConfigsResponse.AlterConfigsResourceResponse(
                                    why.error().code(), why.message(), one.resourceType(), one.resourceName());
                        })
                .pass(
                        resources -> new AlterConfigsRequest(resources, request.validateOnly()),
                        AlterConfigsResponse::responses,
                        results -> new AlterConfigsResponse(0, results));
    }

    public static AuthorizationResult<IncrementalAlterConfigsRequest, IncrementalAlterConfigsResponse> edit(
            IncrementalAlterConfigsRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.resources(),
                        one -> grants(rights, ALTER_CONFIGS, one.resourceType(), one.resourceName()),
                        one -> {
                            Refusal why = denial(ALTER_CONFIGS, one.resourceType());
                            return new IncrementalAlterConfigsResponse.AlterConfigsResourceResponse(
                                    why.error().code(), why.message(), one.resourceType(), one.resourceName());
                        })
                .pass(
                        resources -> new IncrementalAlterConfigsRequest(resources, request.validateOnly()),
                        IncrementalAlterConfigsResponse::responses,
                        results -> new IncrementalAlterConfigsResponse(0, results));
    }

    private static boolean grants(Rights rights, AclOperation operation, byte type, String name) {
        return type == OF_TOPIC ? rights.grants(operation, TOPIC, name) : rights.grantsOnCluster(operation);
    }

    private static Refusal denial(AclOperation operation, byte type) {
        return Denials.of(operation, type == OF_TOPIC ? TOPIC : ResourceType.CLUSTER);
    }
}
