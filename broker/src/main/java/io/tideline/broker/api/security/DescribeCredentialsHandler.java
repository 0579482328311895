package io.tideline.broker.api.security;

import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.access.Access;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.DescribeUserScramCredentialsRequest;
import io.tideline.protocol.message.DescribeUserScramCredentialsRequest.UserName;
import io.tideline.protocol.message.DescribeUserScramCredentialsResponse;
import io.tideline.protocol.message.DescribeUserScramCredentialsResponse.CredentialInfo;
import io.tideline.protocol.message.DescribeUserScramCredentialsResponse.DescribeUserScramCredentialsResult;
import io.tideline.protocol.scram.ScramCredential;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Shows which users have SCRAM credentials, and never the credentials themselves. */
final class DescribeCredentialsHandler {
    private final Supplier<ClusterImage> images;

    DescribeCredentialsHandler(Supplier<ClusterImage> images) {
        this.images = images;
    }

    void describe(
            DescribeUserScramCredentialsRequest request, Exchange<DescribeUserScramCredentialsResponse> exchange) {
        Access access = images.get().access();
        List<UserName> named = request.users();
        Map<String, Integer> mentions = new LinkedHashMap<>();
        (named == null || named.isEmpty()
                        ? access.users().stream()
                        : named.stream().map(UserName::name))
                .forEach(user -> mentions.merge(user, 1, Integer::sum));
        List<DescribeUserScramCredentialsResult> results = new ArrayList<>();
        mentions.forEach((user, count) -> results.add(
                count > 1
                        ? refused(user, ErrorCode.DUPLICATE_RESOURCE, "A request may name a user only once.")
                        : describe(user, access.credentials(user))));
        exchange.respond(new DescribeUserScramCredentialsResponse(0, ErrorCode.NONE.code(), null, results));
    }

    static DescribeUserScramCredentialsResponse undescribed(DescribeUserScramCredentialsRequest request, Refusal why) {
        return new DescribeUserScramCredentialsResponse(0, why.error().code(), why.message(), List.of());
    }

    private static DescribeUserScramCredentialsResult describe(String user, List<ScramCredential> credentials) {
        return credentials.isEmpty()
                ? refused(user, ErrorCode.RESOURCE_NOT_FOUND, "The cluster holds no credential for this user.")
                : new DescribeUserScramCredentialsResult(
                        user,
                        ErrorCode.NONE.code(),
                        null,
                        credentials.stream()
                                .map(one -> new CredentialInfo(one.scram().code(), one.iterations()))
                                .toList());
    }

    private static DescribeUserScramCredentialsResult refused(String user, ErrorCode error, String message) {
        return new DescribeUserScramCredentialsResult(user, error.code(), message, List.of());
    }
}
