package io.tideline.broker.api.security;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.access.AclFilter;
import io.tideline.metadata.access.ResourcePattern;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.CreateAclsRequest;
import io.tideline.protocol.message.CreateAclsResponse;
import io.tideline.protocol.message.DeleteAclsRequest;
import io.tideline.protocol.message.DeleteAclsResponse;
import io.tideline.protocol.message.DescribeAclsRequest;
import io.tideline.protocol.message.DescribeAclsResponse;
import io.tideline.protocol.message.DescribeAclsResponse.AclDescription;
import io.tideline.protocol.message.DescribeAclsResponse.DescribeAclsResource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Shows ACLs, and passes changes of them to the controller. */
final class AclHandlers {
    private static final Refusal OFF = new Refusal(
            ErrorCode.SECURITY_DISABLED,
            "This node applies no ACLs, since none of its listeners asks clients who they are.");

    private final Supplier<ClusterImage> images;
    private final ControlPlane control;
    private final boolean enforced;

    AclHandlers(Supplier<ClusterImage> images, ControlPlane control, boolean enforced) {
        this.images = images;
        this.control = control;
        this.enforced = enforced;
    }

    void describe(DescribeAclsRequest request, Exchange<DescribeAclsResponse> exchange) {
        AclFilter filter = new AclFilter(
                request.resourceTypeFilter(),
                request.resourceNameFilter(),
                request.patternTypeFilter(),
                request.principalFilter(),
                request.hostFilter(),
                request.operation(),
                request.permissionType());
        Optional<Refusal> refusal = enforced ? filter.check() : Optional.of(OFF);
        if (refusal.isPresent()) {
            exchange.respond(undescribed(request, refusal.get()));
            return;
        }
        Map<ResourcePattern, List<AclDescription>> byPattern = new TreeMap<>();
        images.get()
                .access()
                .acls()
                .all()
                .filter(filter::matches)
                .forEach(acl -> byPattern
                        .computeIfAbsent(acl.pattern(), pattern -> new ArrayList<>())
                        .add(new AclDescription(
                                acl.principal(), acl.host(), acl.operation().code(), acl.permission())));
        List<DescribeAclsResource> resources = new ArrayList<>();
        byPattern.forEach((pattern, acls) ->
                resources.add(new DescribeAclsResource(pattern.type().code(), pattern.name(), pattern.kind(), acls)));
        exchange.respond(new DescribeAclsResponse(0, ErrorCode.NONE.code(), null, resources));
    }

    void create(CreateAclsRequest request, Exchange<CreateAclsResponse> exchange) {
        if (!enforced) {
            exchange.respond(AdminCalls.CREATE_ACLS.refuse(request, OFF));
            return;
        }
        AsyncResponses.respond(
                control.forward(AdminCalls.CREATE_ACLS, request, AsyncResponses.DEFAULT_TIMEOUT), exchange);
    }

    void delete(DeleteAclsRequest request, Exchange<DeleteAclsResponse> exchange) {
        if (!enforced) {
            exchange.respond(AdminCalls.DELETE_ACLS.refuse(request, OFF));
            return;
        }
        AsyncResponses.respond(
                control.forward(AdminCalls.DELETE_ACLS, request, AsyncResponses.DEFAULT_TIMEOUT), exchange);
    }

    static DescribeAclsResponse undescribed(DescribeAclsRequest request, Refusal why) {
        return new DescribeAclsResponse(0, why.error().code(), why.message(), List.of());
    }
}
