# What cluster.yaml needs on AWS, in the region's default VPC: a bucket, a security group and two narrow roles.
AWSTemplateFormatVersion: "2010-09-09"

Parameters:
  YourAddress:
    Description: The addresses that may use SSH, such as 203.0.113.7/32
    Type: String
    AllowedPattern: '(\d{1,3}\.){3}\d{1,3}/(1[6-9]|2\d|3[0-2])'

Resources:
  Store:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:  # a node that is lost in the middle of a write leaves parts behind
        Rules: [{Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}]

  Nodes:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: shapes nodes
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: {Ref: YourAddress}}
  BetweenNodes:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: {Fn::GetAtt: Nodes.GroupId}
      SourceSecurityGroupId: {Fn::GetAtt: Nodes.GroupId}
      IpProtocol: "-1"

  UseStore:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:ListBucket, s3:GetBucketLocation, s3:GetObject, s3:PutObject, s3:DeleteObject, s3:AbortMultipartUpload]
            Resource: [{Fn::GetAtt: Store.Arn}, {Fn::Sub: "${Store.Arn}/*"}]

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [{Ref: UseStore}]
      AssumeRolePolicyDocument:
        Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: sts:AssumeRole}]
  HeadRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [{Ref: UseStore}]
      AssumeRolePolicyDocument:
        Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: autoscale
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [ec2:DescribeInstances, ec2:DescribeInstanceTypes, ec2:DescribeImages, ec2:DescribeSubnets,
                         ec2:DescribeSecurityGroups, ec2:DescribeKeyPairs]
                Resource: "*"
              - Effect: Allow
                Action: ec2:RunInstances
                NotResource: {Fn::Sub: "arn:${AWS::Partition}:ec2:*:*:instance/*"}  # the parts of an instance
              - Effect: Allow
                Action: ec2:RunInstances
                Resource: {Fn::Sub: "arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*"}
                Condition: {StringEquals: {aws:RequestTag/ray-cluster-name: shapes}}
              - Effect: Allow
                Action: ec2:CreateTags
                Resource: "*"
                Condition: {StringEquals: {ec2:CreateAction: RunInstances}}
              - Effect: Allow
                Action: [ec2:CreateTags, ec2:TerminateInstances]
                Resource: "*"
                Condition: {StringEquals: {aws:ResourceTag/ray-cluster-name: shapes}}
              - Effect: Allow
                Action: iam:PassRole
                Resource: {Fn::GetAtt: WorkerRole.Arn}
              - Effect: Allow
                Action: ssm:GetParameters
                Resource: {Fn::Sub: "arn:${AWS::Partition}:ssm:${AWS::Region}::parameter/aws/service/deeplearning/*"}

  HeadProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {Roles: [{Ref: HeadRole}]}
  WorkerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {Roles: [{Ref: WorkerRole}]}

Outputs:
  Store: {Value: {Fn::Sub: "s3://${Store}/runs"}}
  Region: {Value: {Ref: AWS::Region}}
  SecurityGroup: {Value: {Fn::GetAtt: Nodes.GroupId}}
  HeadProfile: {Value: {Fn::GetAtt: HeadProfile.Arn}}
  WorkerProfile: {Value: {Fn::GetAtt: WorkerProfile.Arn}}
