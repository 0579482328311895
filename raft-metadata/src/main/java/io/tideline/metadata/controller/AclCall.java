package io.tideline.metadata.controller;

import io.tideline.metadata.access.AccessLimits;
import io.tideline.metadata.access.AclBinding;
import io.tideline.metadata.access.AclFilter;
import io.tideline.metadata.access.Acls;
import io.tideline.metadata.access.ResourcePattern;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.CreateAclsRequest;
import io.tideline.protocol.message.CreateAclsRequest.AclCreation;
import io.tideline.protocol.message.CreateAclsResponse;
import io.tideline.protocol.message.CreateAclsResponse.AclCreationResult;
import io.tideline.protocol.message.DeleteAclsRequest;
import io.tideline.protocol.message.DeleteAclsResponse;
import io.tideline.protocol.message.DeleteAclsResponse.DeleteAclsFilterResult;
import io.tideline.protocol.message.DeleteAclsResponse.DeleteAclsMatchingAcl;
import io.tideline.protocol.text.UserText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Decides one request to create or delete ACLs. A long one commits in pieces, so what takes rights away is written before
 * what gives them.
 */
final class AclCall {
    private static final String USER_PREFIX = "User:";
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final String HEXTET = "(0|[1-9a-f][0-9a-f]{0,3})";

    /** Hosts are compared as text, so a denial for any other spelling would be stored and never apply. */
    private static final Pattern HOST =
            Pattern.compile("\\*|(" + OCTET + "\\.){3}" + OCTET + "|(" + HEXTET + ":){7}" + HEXTET);

    private AclCall() {}

    static Decision<CreateAclsResponse> decide(ClusterImage image, CreateAclsRequest request) {
        Acls existing = image.access().acls();
        Set<AclBinding> added = new LinkedHashSet<>();
        List<Optional<String>> flaws =
                request.creations().stream().map(AclCall::flawOf).toList();
        for (int i = 0; i < flaws.size(); i++) {
            if (flaws.get(i).isEmpty()) {
                added.add(aclOf(request.creations().get(i)));
            }
        }
        added.removeIf(existing::contains);
        if (existing.size() + added.size() > AccessLimits.MAX_ACLS) {
            AclCreationResult full = new AclCreationResult(
                    ErrorCode.POLICY_VIOLATION.code(),
                    "A cluster holds at most %s ACLs, and has %s. Delete some, or use prefixes."
                            .formatted(AccessLimits.MAX_ACLS, existing.size()));
            return new Decision<>(List.of(), new CreateAclsResponse(0, Collections.nCopies(flaws.size(), full)));
        }
        return new Decision<>(
                records(added, /* deleted= */ false),
                new CreateAclsResponse(
                        0,
                        flaws.stream()
                                .map(flaw -> new AclCreationResult(
                                        (flaw.isEmpty() ? ErrorCode.NONE : ErrorCode.INVALID_REQUEST).code(),
                                        flaw.orElse(null)))
                                .toList()));
    }

    static Decision<DeleteAclsResponse> decide(ClusterImage image, DeleteAclsRequest request) {
        if (request.filters().size() > AccessLimits.MAX_FILTERS_PER_REQUEST) {
            return tooLarge(request);
        }
        List<AclBinding> all = image.access().acls().all().toList();
        Set<AclBinding> deleted = new LinkedHashSet<>();
        List<DeleteAclsFilterResult> results = new ArrayList<>();
        int listed = 0;
        for (DeleteAclsRequest.DeleteAclsFilter asked : request.filters()) {
            AclFilter filter = new AclFilter(
                    asked.resourceTypeFilter(),
                    asked.resourceNameFilter(),
                    asked.patternTypeFilter(),
                    asked.principalFilter(),
                    asked.hostFilter(),
                    asked.operation(),
                    asked.permissionType());
            Refusal refusal = filter.check().orElse(null);
            if (refusal != null) {
                results.add(new DeleteAclsFilterResult(refusal.error().code(), refusal.message(), List.of()));
                continue;
            }
            List<AclBinding> matches = all.stream().filter(filter::matches).toList();
            listed += matches.size();
            if (listed > AccessLimits.MAX_DELETIONS_PER_REQUEST) {
                return tooLarge(request);
            }
            deleted.addAll(matches);
            results.add(new DeleteAclsFilterResult(
                    ErrorCode.NONE.code(),
                    null,
                    matches.stream().map(AclCall::shown).toList()));
        }
        return new Decision<>(records(deleted, /* deleted= */ true), new DeleteAclsResponse(0, results));
    }

    private static List<MetadataRecord> records(Set<AclBinding> acls, boolean deleted) {
        return acls.stream()
                .sorted(Comparator.comparing(acl -> acl.allows() != deleted))
                .map(acl -> MetadataRecord.newBuilder()
                        .setAcl(acl.encode().setDeleted(deleted))
                        .build())
                .toList();
    }

    private static Decision<DeleteAclsResponse> tooLarge(DeleteAclsRequest request) {
        DeleteAclsFilterResult refused = new DeleteAclsFilterResult(
                ErrorCode.INVALID_REQUEST.code(),
                "A request may have at most %s filters, which match at most %s ACLs. Split it up."
                        .formatted(AccessLimits.MAX_FILTERS_PER_REQUEST, AccessLimits.MAX_DELETIONS_PER_REQUEST),
                List.of());
        return new Decision<>(
                List.of(),
                new DeleteAclsResponse(0, Collections.nCopies(request.filters().size(), refused)));
    }

    private static Optional<String> flawOf(AclCreation asked) {
        String principal = asked.principal();
        if (ResourceType.ofCode(asked.resourceType()).isEmpty()) {
            return Optional.of("An ACL is for a topic, a group, a transactional id or the cluster.");
        }
        if (asked.resourcePatternType() != ResourcePattern.LITERAL
                && asked.resourcePatternType() != ResourcePattern.PREFIXED) {
            return Optional.of("An ACL's pattern is LITERAL or PREFIXED.");
        }
        if (AclOperation.ofCode(asked.operation()).isEmpty()) {
            return Optional.of("An ACL's operation is one of " + List.of(AclOperation.values()) + ".");
        }
        if (asked.permissionType() != AclBinding.ALLOW && asked.permissionType() != AclBinding.DENY) {
            return Optional.of("An ACL's permission is ALLOW or DENY.");
        }
        if (!AccessLimits.isName(asked.resourceName()) || !AccessLimits.fits(principal)) {
            return Optional.of(
                    "A resource's name and a principal each have 1 to " + AccessLimits.MAX_NAME_BYTES + " bytes.");
        }
        if (asked.resourceType() == ResourceType.CLUSTER.code()
                && !asked.resourceName().equals(ResourceType.CLUSTER_NAME)) {
            return Optional.of("In an ACL the cluster's name is '" + ResourceType.CLUSTER_NAME + "'.");
        }
        if (!principal.startsWith(USER_PREFIX) || principal.equals(USER_PREFIX)) {
            return Optional.of(
                    UserText.quote(principal) + " is no principal. Write User:NAME, or User:* for everybody.");
        }
        if (!HOST.matcher(asked.host()).matches()) {
            return Optional.of(UserText.quote(asked.host())
                    + " is no host. Write * or one IP address, as in 10.0.0.7 or 2001:db8:0:0:0:0:0:7.");
        }
        return Optional.empty();
    }

    private static AclBinding aclOf(AclCreation asked) {
        return new AclBinding(
                new ResourcePattern(
                        ResourceType.ofCode(asked.resourceType()).orElseThrow(),
                        asked.resourceName(),
                        asked.resourcePatternType() == ResourcePattern.PREFIXED),
                asked.principal(),
                asked.host(),
                AclOperation.ofCode(asked.operation()).orElseThrow(),
                asked.permissionType() == AclBinding.ALLOW);
    }

    private static DeleteAclsMatchingAcl shown(AclBinding acl) {
        return new DeleteAclsMatchingAcl(
                ErrorCode.NONE.code(),
                null,
                acl.pattern().type().code(),
                acl.pattern().name(),
                acl.pattern().kind(),
                acl.principal(),
                acl.host(),
                acl.operation().code(),
                acl.permission());
    }
}
