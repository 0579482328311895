# See docs/deployment.md.
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -q -Dquick -Dmaven.test.skip=true -pl cli -am package \
 && mkdir /release \
 && tar -xzf cli/target/tideline-*.tar.gz -C /release --strip-components=1

FROM eclipse-temurin:17-jre
COPY --from=build /release /opt/tideline
RUN groupadd --gid 10001 tideline \
 && useradd --uid 10001 --gid tideline --home-dir /var/lib/tideline --no-create-home --shell /usr/sbin/nologin tideline \
 && install -d -o tideline -g tideline -m 700 /var/lib/tideline \
 && ln -s /opt/tideline/bin/tideline /usr/local/bin/tideline \
 && tideline prepare
USER 10001:10001
WORKDIR /var/lib/tideline
VOLUME /var/lib/tideline
EXPOSE 9092 9192 9292
ENTRYPOINT ["tideline"]
# Without a node.properties in the volume or any TIDELINE_CFG_ variable, this listens on the container's loopback alone.
CMD ["server"]
