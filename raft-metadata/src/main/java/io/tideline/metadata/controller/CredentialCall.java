package io.tideline.metadata.controller;

import io.tideline.metadata.access.Access;
import io.tideline.metadata.access.AccessLimits;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialUpsertion;
import io.tideline.protocol.message.AlterUserScramCredentialsResponse;
import io.tideline.protocol.message.AlterUserScramCredentialsResponse.AlterUserScramCredentialsResult;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import io.tideline.protocol.version.Feature;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Decides one request to set or delete SCRAM credentials. Each user's changes succeed or fail together. */
final class CredentialCall {
    /** Without an upsertion, a deletion. */
    private record Edit(byte mechanism, @Nullable ScramCredentialUpsertion upsertion) {}

    private CredentialCall() {}

    static Decision<AlterUserScramCredentialsResponse> decide(
            ClusterImage image, AlterUserScramCredentialsRequest request) {
        Map<String, List<Edit>> byUser = new LinkedHashMap<>();
        request.deletions()
                .forEach(one -> byUser.computeIfAbsent(one.name(), user -> new ArrayList<>())
                        .add(new Edit(one.mechanism(), null)));
        request.upsertions()
                .forEach(one -> byUser.computeIfAbsent(one.name(), user -> new ArrayList<>())
                        .add(new Edit(one.mechanism(), one)));
        DecisionBuilder draft = new DecisionBuilder(image);
        List<AlterUserScramCredentialsResult> results = new ArrayList<>();
        byUser.forEach((user, edits) -> results.add(alter(draft, user, edits)
                .map(why ->
                        new AlterUserScramCredentialsResult(user, why.error().code(), why.message()))
                .orElseGet(() -> new AlterUserScramCredentialsResult(user, ErrorCode.NONE.code(), null))));
        return draft.reply(new AlterUserScramCredentialsResponse(0, results));
    }

    private static Optional<Refusal> alter(DecisionBuilder draft, String user, List<Edit> edits) {
        if (!AccessLimits.isName(user)) {
            return refuse(
                    ErrorCode.UNACCEPTABLE_CREDENTIAL,
                    "A user's name has 1 to " + AccessLimits.MAX_NAME_BYTES + " bytes.");
        }
        if (user.equals("*") || user.equals("ANONYMOUS")) {
            return refuse(
                    ErrorCode.UNACCEPTABLE_CREDENTIAL,
                    "ACLs give the name '" + user + "' another meaning. Choose a different one.");
        }
        if (edits.stream().map(Edit::mechanism).distinct().count() < edits.size()) {
            return refuse(
                    ErrorCode.DUPLICATE_RESOURCE,
                    "A request may change a user's credential for one mechanism only once.");
        }
        Access access = draft.image().access();
        Map<Scram, ScramCredential> credentials = new TreeMap<>();
        access.credentials(user).forEach(credential -> credentials.put(credential.scram(), credential));
        for (Edit edit : edits) {
            Optional<Refusal> refusal = apply(edit, credentials);
            if (refusal.isPresent()) {
                return refusal;
            }
        }
        if (access.credentials(user).isEmpty() && access.users().size() >= AccessLimits.MAX_USERS) {
            return refuse(
                    ErrorCode.POLICY_VIOLATION,
                    "A cluster holds at most " + AccessLimits.MAX_USERS + " users. Delete some.");
        }
        if (access.credentials(user).isEmpty()
                && !access.removedUsers().contains(user)
                && access.removedUsers().size() >= AccessLimits.MAX_REMOVED_USERS) {
            return refuse(
                    ErrorCode.POLICY_VIOLATION,
                    "A cluster remembers at most " + AccessLimits.MAX_REMOVED_USERS
                            + " removed users. Use one of their names again.");
        }
        if (!List.copyOf(credentials.values()).equals(access.credentials(user))) {
            boolean isRemoval =
                    credentials.isEmpty() && draft.image().clusterVersion().has(Feature.REMEMBERED_REMOVALS);
            draft.add(MetadataRecord.newBuilder()
                    .setUser(isRemoval ? Access.encodeRemoval(user) : Access.encode(user, credentials.values())));
        }
        return Optional.empty();
    }

    private static Optional<Refusal> apply(Edit edit, Map<Scram, ScramCredential> credentials) {
        Scram scram = Scram.ofCode(edit.mechanism()).orElse(null);
        ScramCredentialUpsertion given = edit.upsertion();
        if (scram == null) {
            return refuse(ErrorCode.UNSUPPORTED_SASL_MECHANISM, "The mechanisms are SCRAM-SHA-256 and SCRAM-SHA-512.");
        }
        if (given == null) {
            return credentials.remove(scram) == null
                    ? refuse(
                            ErrorCode.RESOURCE_NOT_FOUND,
                            "The user has no " + scram.mechanism() + " credential to delete.")
                    : Optional.empty();
        }
        if (given.iterations() < Scram.MIN_ITERATIONS || given.iterations() > Scram.MAX_ITERATIONS) {
            return refuse(
                    ErrorCode.UNACCEPTABLE_CREDENTIAL,
                    "Use from %s to %s iterations.".formatted(Scram.MIN_ITERATIONS, Scram.MAX_ITERATIONS));
        }
        if (!given.salt().hasRemaining()
                || given.salt().remaining() > AccessLimits.MAX_SALT_BYTES
                || given.saltedPassword().remaining() != scram.keyBytes()) {
            return refuse(
                    ErrorCode.UNACCEPTABLE_CREDENTIAL,
                    "%s needs a salt of 1 to %s bytes, and a salted password of %s."
                            .formatted(scram.mechanism(), AccessLimits.MAX_SALT_BYTES, scram.keyBytes()));
        }
        credentials.put(
                scram,
                ScramCredential.ofSaltedPassword(
                        scram, given.iterations(), bytesOf(given.salt()), bytesOf(given.saltedPassword())));
        return Optional.empty();
    }

    /** Leaves the buffer unread, since a request may be decided again. */
    private static byte[] bytesOf(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return bytes;
    }

    private static Optional<Refusal> refuse(ErrorCode error, String message) {
        return Optional.of(new Refusal(error, message));
    }
}
