<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.screed</groupId>
    <artifactId>screed-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>screed-spark</artifactId>
  <name>Screed on Spark</name>

  <properties>
    <jar.mainClass>dev.screed.runners.spark.SparkMain</jar.mainClass>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.screed</groupId>
      <artifactId>screed-pipeline</artifactId>
      <exclusions>
        <exclusion><groupId>org.apache.beam</groupId><artifactId>beam-runners-flink-1.20</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- The classic runner needs neither the portability services nor Google Cloud, and Spark is provided. -->
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-spark-3</artifactId>
      <version>${beam.version}</version>
      <exclusions>
        <exclusion><groupId>org.apache.beam</groupId><artifactId>beam-sdks-java-extensions-google-cloud-platform-core</artifactId></exclusion>
        <exclusion><groupId>org.apache.beam</groupId><artifactId>beam-sdks-java-expansion-service</artifactId></exclusion>
        <exclusion><groupId>org.apache.spark</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.dropwizard.metrics</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.12</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-streaming_2.12</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-Xmx2g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 ${spark.jvmOptions}</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>spark</id>
      <properties>
        <exec.skip>false</exec.skip>
        <!-- The only scope that has both Spark and the libraries that are needed just to run. -->
        <exec.classpathScope>test</exec.classpathScope>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>license-maven-plugin</artifactId>
          </plugin>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals><goal>shade</goal></goals>
                <configuration>
                  <outputFile>${project.build.directory}/screed-spark.jar</outputFile>
                  <!-- The jar's classes come before Spark's, so it must lack those that the two hand each other. -->
                  <artifactSet>
                    <excludes>
                      <exclude>org.slf4j:*</exclude>
                      <exclude>commons-logging:*</exclude>
                      <exclude>org.conscrypt:*</exclude>
                    </excludes>
                  </artifactSet>
                  <!-- Beam loads every Jackson module in sight, and Spark's belong to Spark's own Jackson. -->
                  <relocations>
                    <relocation>
                      <pattern>com.fasterxml.jackson</pattern>
                      <shadedPattern>dev.screed.shaded.jackson</shadedPattern>
                    </relocation>
                  </relocations>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
