<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tideline</groupId>
    <artifactId>tideline-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>tideline-integration-tests</artifactId>
  <description>Black-box tests on whole clusters, and the harness that they share with the benchmarks</description>

  <dependencies>
    <!-- Only so that it is packaged first: nodes are started through bin/tideline, from its own class path. -->
    <dependency>
      <groupId>io.tideline</groupId>
      <artifactId>tideline-cli</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Most tests of commands run them in their own JVM. -->
    <dependency>
      <groupId>io.tideline</groupId>
      <artifactId>tideline-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>ch.qos.logback</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.tideline</groupId>
      <artifactId>tideline-client</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.tideline</groupId>
      <artifactId>tideline-history</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.tideline</groupId>
      <artifactId>tideline-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
      <exclusions>
        <!-- A large download, and the tests keep their stores in memory. -->
        <exclusion>
          <groupId>org.rocksdb</groupId>
          <artifactId>rocksdbjni</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-tools</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
      <exclusions>
        <!-- Connect, Jetty and Log4j serve other tools than those under test. The rest comes with Kafka's server. -->
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
        <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <!-- Kafka's nodes are started from the class path of the JVM that starts them. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- With -Dcluster=kafka the same tests run against Apache Kafka, which checks the tests themselves. -->
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- Each JVM has a cluster of its own, and spends much of its time waiting for it. -->
          <forkCount>${test.forks}</forkCount>
          <runOrder>alphabetical</runOrder>
          <groups>${test.tags}</groups>
          <systemPropertyVariables>
            <tideline.checkout>${project.basedir}/..</tideline.checkout>
            <tideline.version>${project.version}</tideline.version>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
          <!-- Our client has to work against Apache Kafka too, so its tests run there as well: most of them with the slow ones. -->
          <execution>
            <id>client-on-kafka</id>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
            <configuration>
              <groups>!slow</groups>
              <forkCount>1</forkCount>
              <includes>
                <include>**/library/${test.onKafka}.java</include>
              </includes>
              <reportsDirectory>${project.build.directory}/failsafe-reports-kafka</reportsDirectory>
              <summaryFile>${project.build.directory}/failsafe-reports-kafka/failsafe-summary.xml</summaryFile>
              <systemPropertyVariables>
                <cluster>kafka</cluster>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>slow</id>
      <dependencies>
        <!-- It has Connect's class path resolved first, and adds nothing to the tests' own. -->
        <dependency>
          <groupId>io.tideline</groupId>
          <artifactId>tideline-connect-class-path</artifactId>
          <version>${project.version}</version>
          <type>pom</type>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
