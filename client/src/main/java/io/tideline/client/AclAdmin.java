package io.tideline.client;

import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.CreateAclsRequest;
import io.tideline.protocol.message.CreateAclsRequest.AclCreation;
import io.tideline.protocol.message.DeleteAclsRequest;
import io.tideline.protocol.message.DeleteAclsRequest.DeleteAclsFilter;
import io.tideline.protocol.message.DescribeAclsRequest;
import io.tideline.protocol.message.DescribeAclsResponse.AclDescription;
import io.tideline.protocol.message.DescribeAclsResponse.DescribeAclsResource;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The cluster's {@link Acl}s. A change reaches the nodes within moments, and holds for open connections too. */
public final class AclAdmin {
    private static final byte ANY = 1;
    private static final byte DENY = 2;
    private static final byte ALLOW = 3;
    private static final byte LITERAL = 3;
    private static final byte PREFIXED = 4;
    private static final Comparator<Acl> ORDER = Comparator.comparing(Acl::principal)
            .thenComparing(acl -> acl.resource().kind())
            .thenComparing(acl -> acl.resource().name())
            .thenComparing(Acl::operation)
            .thenComparing(Acl::host);

    private final AdminCalls calls;

    AclAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** All of them, by principal and then by resource. */
    public CompletableFuture<List<Acl>> list() {
        String task = "list the ACLs";
        return calls.run(
                task,
                () -> calls.ask(Apis.DESCRIBE_ACLS, new DescribeAclsRequest(ANY, null, ANY, null, null, ANY, ANY))
                        .thenApply(response -> {
                            ClientErrors.check(response.errorCode(), response.errorMessage(), task);
                            return response.resources().stream()
                                    .flatMap(
                                            resource -> resource.acls().stream().map(rule -> aclOf(resource, rule)))
                                    .sorted(ORDER)
                                    .toList();
                        }));
    }

    /** One that exists already is no error. If one is refused, the others may still have been added. */
    public CompletableFuture<Void> add(Collection<Acl> acls) {
        CreateAclsRequest request = new CreateAclsRequest(known(acls)
                .map(acl -> new AclCreation(
                        acl.resource().kind().code(),
                        acl.resource().name(),
                        acl.resource().prefix() ? PREFIXED : LITERAL,
                        acl.principal(),
                        acl.host(),
                        acl.operation().code(),
                        acl.allows() ? ALLOW : DENY))
                .toList());
        String task = "add ACLs";
        return calls.run(
                task,
                () -> calls.change(Apis.CREATE_ACLS, request)
                        .thenAccept(response -> response.results()
                                .forEach(result ->
                                        AdminCalls.checkChange(result.errorCode(), result.errorMessage(), task))));
    }

    /** Exactly these. One that does not exist is no error. */
    public CompletableFuture<Void> remove(Collection<Acl> acls) {
        DeleteAclsRequest request = new DeleteAclsRequest(known(acls)
                .map(acl -> new DeleteAclsFilter(
                        acl.resource().kind().code(),
                        acl.resource().name(),
                        acl.resource().prefix() ? PREFIXED : LITERAL,
                        acl.principal(),
                        acl.host(),
                        acl.operation().code(),
                        acl.allows() ? ALLOW : DENY))
                .toList());
        String task = "remove ACLs";
        return calls.run(
                task,
                () -> calls.change(Apis.DELETE_ACLS, request)
                        .thenAccept(response -> response.filterResults().forEach(result -> {
                            AdminCalls.checkChange(result.errorCode(), result.errorMessage(), task);
                            result.matchingAcls()
                                    .forEach(acl -> AdminCalls.checkChange(acl.errorCode(), acl.errorMessage(), task));
                        })));
    }

    private static Stream<Acl> known(Collection<Acl> acls) {
        ArgumentChecks.require(
                acls.stream()
                        .noneMatch(acl -> acl.operation() == Acl.Operation.UNKNOWN
                                || acl.resource().kind() == Acl.Kind.UNKNOWN),
                "An ACL with an unknown operation or kind of resource cannot be added or removed.");
        return acls.stream().distinct();
    }

    private static Acl aclOf(DescribeAclsResource resource, AclDescription rule) {
        return new Acl(
                rule.permissionType() == ALLOW,
                rule.principal(),
                Acl.Operation.ofCode(rule.operation()),
                new Acl.Resource(
                        Acl.Kind.ofCode(resource.resourceType()),
                        resource.resourceName(),
                        resource.patternType() == PREFIXED),
                rule.host());
    }
}
